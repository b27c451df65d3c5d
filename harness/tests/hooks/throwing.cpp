// Lets an exception out of a method while it is loaded, from inside one of the standard library's templates.
#include <map>

namespace quota {
template <typename Key> struct Ledger {
    std::map<Key, int> sizes;
    __attribute__((noinline)) int release(Key key) const { return sizes.at(key) + 1; }
};
}

volatile long unknown_key;
int released = quota::Ledger<long>().release(unknown_key);
