#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>
#include <functional>
#include <new>
#include <numeric>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "kordis/core/error.hpp"
#include "kordis/parallel/communicator.hpp"

namespace kordis::detail {

/// Exact for counts too, up to 2^53.
template <class T>
T all_reduce(Communicator const& comm, T value, Reduction how) {
  auto real = static_cast<double>(value);
  comm.transport().all_reduce(&real, 1, how);
  return static_cast<T>(real);
}

template <class T>
std::vector<T> all_gather(Communicator const& comm, T const& mine) {
  static_assert(std::is_trivially_copyable_v<T>);
  std::vector<T> all(comm.size());
  comm.transport().all_gather(&mine, sizeof(T), all.data());
  return all;
}

/// Sends list r to rank r, and returns the lists that each rank sent here. An empty list costs no
/// message.
template <class T>
[[gnu::noinline]] std::vector<std::vector<T>> all_to_all(Communicator const& comm,
                                                         std::vector<std::vector<T>> outgoing) {
  static_assert(std::is_trivially_copyable_v<T>);
  std::vector<std::int64_t> sizes(outgoing.size());
  for (std::size_t r = 0; r < sizes.size(); ++r) {
    sizes[r] = static_cast<std::int64_t>(outgoing[r].size());
  }
  sizes = comm.transport().exchange_sizes(sizes);
  std::vector<std::vector<T>> incoming(sizes.size());
  std::vector<Message> sends;
  std::vector<Message> receives;
  for (int r = 0; r < comm.size(); ++r) {
    if (r == comm.rank()) {
      incoming[r] = std::move(outgoing[r]);
      continue;
    }
    incoming[r].resize(sizes[r]);
    sends.push_back({r, outgoing[r].data(), outgoing[r].size() * sizeof(T)});
    receives.push_back({r, incoming[r].data(), incoming[r].size() * sizeof(T)});
  }
  auto const transfer = comm.transport().transfer(sends, receives);
  transfer->start();
  transfer->finish();
  return incoming;
}

/// The lists of all ranks, one after another, on every rank.
template <class T>
std::vector<T> all_gather_lists(Communicator const& comm, std::vector<T> const& mine) {
  static_assert(std::is_trivially_copyable_v<T>);
  auto ends = all_gather(comm, static_cast<std::int64_t>(mine.size() * sizeof(T)));
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<T> all(ends.back() / sizeof(T));
  comm.transport().all_gather_lists(mine.data(), ends, all.data());
  return all;
}

inline void sum_over_ranks(Communicator const& comm, std::vector<double>& values) {
  comm.transport().all_reduce(values.data(), static_cast<int>(values.size()), Reduction::sum);
}

template <class T>
std::vector<T> broadcast(Communicator const& comm, std::vector<T> items, int root = 0) {
  static_assert(std::is_trivially_copyable_v<T>);
  std::size_t count = items.size();
  comm.transport().broadcast(&count, sizeof count, root);
  items.resize(count);
  comm.transport().broadcast(items.data(), count * sizeof(T), root);
  return items;
}

/// The lists of all ranks, one after another, on rank 0.
template <class T>
std::vector<T> gather_lists(Communicator const& comm, std::vector<T> mine) {
  std::vector<std::vector<T>> lists(comm.size());
  lists[0] = std::move(mine);
  lists = all_to_all(comm, std::move(lists));
  for (int r = 1; r < comm.size(); ++r)
    lists[0].insert(lists[0].end(), lists[r].begin(), lists[r].end());
  return std::move(lists[0]);
}

/// The sum of `mine` over the ranks before this one.
inline std::int64_t sum_before(Communicator const& comm, std::int64_t mine) {
  auto const all = all_gather(comm, mine);
  return std::accumulate(all.begin(), all.begin() + comm.rank(), std::int64_t{0});
}

inline std::string broadcast(Communicator const& comm, std::string const& message, int root = 0) {
  auto const letters = broadcast(comm, std::vector<char>(message.begin(), message.end()), root);
  return {letters.begin(), letters.end()};
}

/// Runs `work`, which must not communicate. If it throws on any rank, every rank throws the error
/// of the lowest such rank, so that none is left waiting.
[[gnu::noinline]] inline void check_collectively(Communicator const& comm,
                                                 std::function<void()> const& work) {
  enum class Outcome { fine, bad_input, failure };
  Outcome outcome = Outcome::failure;
  std::string message;
  try {
    work();
    outcome = Outcome::fine;
  } catch (InputError const& error) {
    outcome = Outcome::bad_input;
    message = error.what();
  } catch (std::bad_alloc const&) {
    message = "out of memory";
  } catch (std::exception const& error) {
    message = error.what();
  }
  int const first =
      all_reduce(comm, outcome == Outcome::fine ? comm.size() : comm.rank(), Reduction::min);
  if (first == comm.size()) return;
  comm.transport().broadcast(&outcome, sizeof outcome, first);
  message = broadcast(comm, message, first);
  if (outcome == Outcome::bad_input) throw InputError(message);
  throw RunError(message);
}

/// Runs `work` on rank 0 alone, and shares any error.
inline void on_root(Communicator const& comm, std::function<void()> const& work) {
  check_collectively(comm, [&] {
    if (comm.rank() == 0) work();
  });
}

}  // namespace kordis::detail
