#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

namespace kordis::detail {

enum class Reduction { sum, min, max };

/// Memory that goes to, or comes from, another rank.
struct Message {
  int rank;
  void* data;
  std::size_t bytes;
};

/// A set of messages that can be sent again and again without allocating.
class Transfer {
 public:
  virtual ~Transfer() = default;
  virtual void start() {}
  virtual void finish() {}
};

/// What Kordis needs of MPI, behind an interface so that only `mpi.hpp` includes it.
/// This base class is the run on one rank.
class Transport {
 public:
  virtual ~Transport() = default;
  virtual int rank() const { return 0; }
  virtual int size() const { return 1; }
  virtual std::string machine() const { return {}; }
  virtual bool reads_device_memory() const { return false; }
  /// The time that this rank has spent in transfers and in `all_reduce`.
  virtual double seconds_waiting() const { return 0; }
  virtual void all_reduce(double* /*values*/, int /*count*/, Reduction /*how*/) const {}
  virtual void all_gather(void const* mine, std::size_t bytes, void* all) const {
    std::memcpy(all, mine, bytes);
  }
  /// Each rank's `mine` goes to its place among `all`, which has the `ends` in bytes.
  virtual void all_gather_lists(void const* mine, std::vector<std::int64_t> const& ends,
                                void* all) const {
    if (ends[0] > 0) std::memcpy(all, mine, ends[0]);
  }
  virtual void broadcast(void* /*data*/, std::size_t /*bytes*/, int /*root*/) const {}
  /// From the size that this rank has for each, to those that each has for it. A size of zero costs
  /// no message.
  virtual std::vector<std::int64_t> exchange_sizes(std::vector<std::int64_t> const& mine) const {
    return mine;
  }
  /// The ranks that give the same `group`, in their order.
  virtual std::shared_ptr<Transport const> split(int /*group*/) const {
    return std::make_shared<Transport>();
  }
  /// No message may name this rank.
  virtual std::unique_ptr<Transfer> transfer(std::vector<Message> const& /*sends*/,
                                             std::vector<Message> const& /*receives*/) const {
    return std::make_unique<Transfer>();
  }
};

}  // namespace kordis::detail
