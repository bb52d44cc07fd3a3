#include "base/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

namespace rp {
namespace {

class Pool {
 public:
  int threads() const { return threads_; }

  void setThreads(int count) {
    const std::lock_guard lock(mutex_);
    threads_ = std::max(1, count);
    for (; helpers_ < threads_ - 1; ++helpers_) std::thread([this] { help(); }).detach();
  }

  void run(std::size_t count, const std::function<void(std::size_t)>& task) {
    if (threads_ == 1 || count < 2 || busy_.exchange(true)) {
      for (std::size_t i = 0; i < count; ++i) task(i);
      return;
    }
    std::unique_lock lock(mutex_);
    task_ = &task;
    count_ = count;
    next_ = 0;
    seats_ = threads_ - 1;
    wake_.notify_all();
    takeTasks(lock);
    seats_ = 0;  // a helper that has not woken yet is not waited for
    idle_.wait(lock, [this] { return working_ == 0; });
    busy_ = false;
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  [[noreturn]] void help() {
    std::unique_lock lock(mutex_);
    while (true) {
      wake_.wait(lock, [this] { return seats_ > 0; });
      --seats_;
      takeTasks(lock);
      idle_.notify_one();
    }
  }

  void takeTasks(std::unique_lock<std::mutex>& lock) {
    ++working_;
    lock.unlock();
    std::exception_ptr failure;
    try {
      for (std::size_t i = next_++; i < count_; i = next_++) (*task_)(i);
    } catch (...) {
      failure = std::current_exception();
      next_ = count_;
    }
    lock.lock();
    if (failure) failure_ = failure;
    --working_;
  }

  std::mutex mutex_;
  std::condition_variable wake_;
  std::condition_variable idle_;
  int threads_ = 1;
  int helpers_ = 0;
  int seats_ = 0;  // helpers that may still join the present run
  int working_ = 0;
  std::atomic<bool> busy_ = false;
  const std::function<void(std::size_t)>* task_ = nullptr;
  std::size_t count_ = 0;
  std::atomic<std::size_t> next_ = 0;
  std::exception_ptr failure_;
};

// Never destroyed, because its helpers wait on it until the process ends.
Pool& pool() {
  static Pool& instance = *new Pool;
  return instance;
}

}  // namespace

void setThreadCount(int count) {
  pool().setThreads(count);
}

int threadCount() {
  return pool().threads();
}

void parallelFor(std::size_t count, const std::function<void(std::size_t)>& task) {
  pool().run(count, task);
}

void parallelRuns(std::size_t count, std::size_t length,
                  const std::function<void(std::size_t, std::size_t)>& task) {
  parallelFor((count + length - 1) / length,
              [&](std::size_t run) { task(run * length, std::min(count, (run + 1) * length)); });
}

}  // namespace rp
