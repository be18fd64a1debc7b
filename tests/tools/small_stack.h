/* Threads with the least stack that the library promises to work on. */
#ifndef WAVEC_TESTS_TOOLS_SMALL_STACK_H
#define WAVEC_TESTS_TOOLS_SMALL_STACK_H

#include <pthread.h>
#include <stdlib.h>

static inline pthread_t start_on_small_stack(void *(*work)(void *), void *argument)
{
#ifdef __SANITIZE_ADDRESS__
    size_t kibibytes = 1024; /* its frames are several times larger */
#else
    size_t kibibytes = 256;
#endif
    pthread_attr_t small;
    pthread_t thread;
    if (pthread_attr_init(&small) || pthread_attr_setstacksize(&small, kibibytes * 1024) ||
        pthread_create(&thread, &small, work, argument))
        abort();
    pthread_attr_destroy(&small);
    return thread;
}

#endif
