#include "api/context.h"

#include "base/sized.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

static void refuse_null_result(wavec_context *context, void *user)
{
    (void)user;
    fail_with(&context->failure, WAVEC_INVALID_ARGUMENT, "the place for the result is null");
}

wavec_status api_refuse_null_result(wavec_context *context)
{
    return api_call(context, refuse_null_result, NULL);
}

void api_read_struct(wavec_context *context, const char *type, void *ours, size_t our_size,
                     const void *theirs)
{
    sized_outcome outcome = sized_read(ours, our_size, theirs);
    if (outcome == SIZED_UNSET)
        fail_with(&context->failure, WAVEC_INVALID_ARGUMENT, "the %s is null, or its size is unset",
                  type);
    if (outcome == SIZED_NEWER)
        fail_with(&context->failure, WAVEC_UNSUPPORTED,
                  "the %s sets a field that wavec " WAVEC_VERSION " does not have", type);
}

void api_check_wave_size(wavec_context *context, uint32_t wave_size)
{
    if (wave_size && wave_size != 32 && wave_size != 64)
        fail_with(&context->failure, WAVEC_INVALID_ARGUMENT, "the wave size must be 32 or 64");
}
