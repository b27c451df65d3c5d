/* An observer that owes nothing to the witness: CUPTI's driver callbacks, loaded through CUDA_INJECTION64_PATH.
 * It writes each entry point's name to $CUPTI_LOG. With no such variable its callback is empty, for timing. */
#include <cupti.h>
#include <stdio.h>
#include <stdlib.h>

static FILE *log_file;

static void CUPTIAPI on_call(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    const char *name;
    (void)unused;
    if (log_file && ((const CUpti_CallbackData *)data)->callbackSite == CUPTI_API_ENTER &&
        cuptiGetCallbackName(domain, id, &name) == CUPTI_SUCCESS) {
        fprintf(log_file, "%s\n", name);
        fflush(log_file);
    }
}

int InitializeInjection(void)
{
    static CUpti_SubscriberHandle subscriber;
    if (getenv("CUPTI_LOG"))
        log_file = fopen(getenv("CUPTI_LOG"), "w");
    return cuptiSubscribe(&subscriber, on_call, NULL) == CUPTI_SUCCESS &&
           cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API) == CUPTI_SUCCESS;
}
