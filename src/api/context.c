#include "api/context.h"

#include "base/bits.h"

#include <stdio.h>
#include <stdlib.h>

const char *wavec_version(void)
{
    return WAVEC_VERSION;
}

wavec_context *wavec_create_context(const wavec_allocator *allocator)
{
    if (allocator && (!allocator->allocate || !allocator->release))
        return NULL;
    wavec_context *context =
        allocator ? allocator->allocate(allocator->user, sizeof *context) : malloc(sizeof *context);
    if (!context)
        return NULL;
    arena_init(&context->arena, allocator, &context->failure);
    arena_init(&context->scratch, allocator, &context->failure);
    context->failure.message[0] = '\0';
    context->trial = (api_trial){0};
    return context;
}

void wavec_destroy_context(wavec_context *context)
{
    if (!context)
        return;
    wavec_allocator allocator = context->arena.allocator;
    arena_destroy(&context->arena);
    arena_destroy(&context->scratch);
    allocator.release(allocator.user, context);
}

const char *wavec_error(const wavec_context *context)
{
    return context ? context->failure.message : "there is no context";
}

void api_prefix_error(wavec_context *context, const char *place)
{
    failure *f = &context->failure;
    char cause[sizeof f->message];
    memcpy(cause, f->message, sizeof cause);
    snprintf(f->message, sizeof f->message, "%.40s: %.460s", place, cause);
}

wavec_status api_call(wavec_context *context, api_work *work, void *user)
{
    if (!context)
        return WAVEC_INVALID_ARGUMENT;
    arena_reset(&context->arena);
    arena_reset(&context->scratch);
    context->failure.message[0] = '\0';
    context->last_pass = NULL;
    if (setjmp(context->failure.unwind)) {
        if (context->failure.status == WAVEC_INTERNAL_ERROR && context->last_pass)
            api_prefix_error(context, context->last_pass);
        return context->failure.status;
    }
    work(context, user);
    return WAVEC_OK;
}

void api_read_struct(wavec_context *context, void *ours, size_t our_size, const void *theirs)
{
    size_t their_size = theirs ? *(const size_t *)theirs : 0;
    if (their_size < sizeof their_size)
        fail_with(&context->failure, WAVEC_INVALID_ARGUMENT,
                  "the options, or their size, are unset");
    for (size_t i = our_size; i < their_size; i++) {
        if (((const char *)theirs)[i])
            fail_with(&context->failure, WAVEC_UNSUPPORTED,
                      "an option is set that wavec " WAVEC_VERSION " does not have");
    }
    memset(ours, 0, our_size);
    memcpy(ours, theirs, MIN(our_size, their_size));
}

void api_write_struct(void *theirs, const void *ours, size_t our_size)
{
    size_t their_size = *(const size_t *)theirs, skipped = sizeof their_size;
    if (their_size > skipped)
        memcpy((char *)theirs + skipped, (const char *)ours + skipped,
               MIN(our_size, their_size) - skipped);
}
