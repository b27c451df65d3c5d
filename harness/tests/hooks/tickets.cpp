// For paced.c: a thread that wakes every 10 ms and grants a part of that time, $SHARE in percent.
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <thread>

namespace {
struct Account {
    std::mutex mutex;
    std::condition_variable tick, granted;
    double owed = 0;

    void grant()
    {
        std::unique_lock<std::mutex> lock(mutex);
        while (!tick.wait_for(lock, std::chrono::milliseconds(10), [] { return false; })) {
            if (owed > -0.01)
                owed -= 0.01 * std::atof(std::getenv("SHARE")) / 100;
            granted.notify_all();
        }
    }
};
}

extern "C" void pay_thread(double seconds)
{
    static Account *account = [] {
        auto *made = new Account;
        std::thread(&Account::grant, made).detach();
        return made;
    }();
    std::unique_lock<std::mutex> lock(account->mutex);
    account->owed += seconds;
    while (!account->granted.wait_until(lock, std::chrono::steady_clock::now() + std::chrono::seconds(1), [] { return account->owed <= 0; }))
        continue;
}
