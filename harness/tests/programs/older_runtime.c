/* CUDA 12's cudaMemcpyBatchAsync has nine arguments, and 13's has eight. With RUNTIME this is the library, and else its user. */
int cuInit(unsigned);
int cudaMemcpyBatchAsync(void *, void *, void *, long count, void *, void *, long attributes, void *failed, long stream);

#ifdef RUNTIME
int cudaMemcpyBatchAsync(void *to, void *from, void *sizes, long count, void *how, void *first, long attributes, void *failed,
                         long stream)
{
    return to || from || sizes || count || how || first || attributes || failed || stream != 0x1234567;
}
#else
int main(void)
{
    return cuInit(0) || cudaMemcpyBatchAsync(0, 0, 0, 0, 0, 0, 0, 0, 0x1234567);
}
#endif
