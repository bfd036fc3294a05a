#pragma once

#include <mpi.h>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "kordis/core/detail/stopwatch.hpp"
#include "kordis/core/error.hpp"
#include "kordis/parallel/detail/transport.hpp"

namespace kordis::detail {

inline void check_mpi(char const* call, int status) {
  if (status == MPI_SUCCESS) return;
  char message[MPI_MAX_ERROR_STRING] = {};
  int size = 0;
  MPI_Error_string(status, message, &size);
  throw RunError(std::string(call) + " failed: " + message);
}

/// MPI's counts are ints.
inline std::vector<Message> in_pieces(std::vector<Message> const& messages) {
  constexpr std::size_t most = std::size_t{1} << 30U;
  std::vector<Message> pieces;
  for (auto const& m : messages) {
    for (std::size_t at = 0; at < m.bytes; at += most)
      pieces.push_back({m.rank, static_cast<char*>(m.data) + at, std::min(most, m.bytes - at)});
  }
  return pieces;
}

class MpiTransfer final : public Transfer {
 public:
  MpiTransfer(MPI_Comm comm, std::vector<Message> const& sends,
              std::vector<Message> const& receives, std::shared_ptr<double> seconds_waiting)
      : comm_(comm),
        seconds_waiting_(std::move(seconds_waiting)),
        sends_(in_pieces(sends)),
        receives_(in_pieces(receives)),
        requests_(sends_.size() + receives_.size(), MPI_REQUEST_NULL) {}

  void start() override {
    if (requests_.empty()) return;
    Stopwatch const clock;
    auto* request = requests_.data();
    for (auto const& m : receives_) {
      check_mpi("MPI_Irecv", MPI_Irecv(m.data, static_cast<int>(m.bytes), MPI_BYTE, m.rank, 0,
                                       comm_, request++));
    }
    for (auto const& m : sends_) {
      check_mpi("MPI_Isend", MPI_Isend(m.data, static_cast<int>(m.bytes), MPI_BYTE, m.rank, 0,
                                       comm_, request++));
    }
    *seconds_waiting_ += clock.seconds();
  }

  void finish() override {
    if (requests_.empty()) return;
    Stopwatch const clock;
    check_mpi("MPI_Waitall", MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(),
                                         MPI_STATUSES_IGNORE));
    *seconds_waiting_ += clock.seconds();
  }

 private:
  MPI_Comm comm_;
  std::shared_ptr<double> seconds_waiting_;
  std::vector<Message> sends_;
  std::vector<Message> receives_;
  std::vector<MPI_Request> requests_;
};

class MpiTransport final : public Transport {
 public:
  MpiTransport(MPI_Comm comm, bool gpu_aware) : gpu_aware_(gpu_aware) {
    check_mpi("MPI_Comm_dup", MPI_Comm_dup(comm, &comm_));
    // Whatever handler the caller has, an error comes back here and is thrown.
    check_mpi("MPI_Comm_set_errhandler", MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN));
    check_mpi("MPI_Comm_rank", MPI_Comm_rank(comm_, &rank_));
    check_mpi("MPI_Comm_size", MPI_Comm_size(comm_, &size_));
  }
  MpiTransport(MpiTransport const&) = delete;
  MpiTransport& operator=(MpiTransport const&) = delete;
  ~MpiTransport() override {
    int finalized = 0;
    MPI_Finalized(&finalized);
    if (finalized == 0) MPI_Comm_free(&comm_);
  }

  MPI_Comm handle() const { return comm_; }
  int rank() const override { return rank_; }
  int size() const override { return size_; }
  std::string machine() const override {
    char name[MPI_MAX_PROCESSOR_NAME] = {};
    int length = 0;
    check_mpi("MPI_Get_processor_name", MPI_Get_processor_name(name, &length));
    return name;
  }
  bool reads_device_memory() const override { return gpu_aware_; }
  double seconds_waiting() const override { return *seconds_waiting_; }

  void all_reduce(double* values, int count, Reduction how) const override {
    MPI_Op op = how == Reduction::sum ? MPI_SUM : (how == Reduction::min ? MPI_MIN : MPI_MAX);
    Stopwatch const clock;
    check_mpi("MPI_Allreduce", MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, op, comm_));
    if (size_ > 1) *seconds_waiting_ += clock.seconds();
  }

  void all_gather(void const* mine, std::size_t bytes, void* all) const override {
    auto const count = static_cast<int>(bytes);
    check_mpi("MPI_Allgather", MPI_Allgather(mine, count, MPI_BYTE, all, count, MPI_BYTE, comm_));
  }

  void all_gather_lists(void const* mine, std::vector<std::int64_t> const& ends,
                        void* all) const override {
    if (ends.back() > std::numeric_limits<int>::max())
      throw RunError("the ranks cannot gather over 2 GB at once");
    std::vector<int> starts(size_, 0);
    std::vector<int> counts(size_);
    for (int r = 0; r < size_; ++r) {
      if (r > 0) starts[r] = static_cast<int>(ends[r - 1]);
      counts[r] = static_cast<int>(ends[r]) - starts[r];
    }
    check_mpi("MPI_Allgatherv", MPI_Allgatherv(mine, counts[rank_], MPI_BYTE, all, counts.data(),
                                               starts.data(), MPI_BYTE, comm_));
  }

  void broadcast(void* data, std::size_t bytes, int root) const override {
    for (auto const& piece : in_pieces({{root, data, bytes}})) {
      check_mpi("MPI_Bcast",
                MPI_Bcast(piece.data, static_cast<int>(piece.bytes), MPI_BYTE, root, comm_));
    }
  }

  /// The nonblocking consensus of Hoefler, Siebert and Lumsdaine (2010): a rank enters a barrier
  /// once its own messages have been taken, and receives until all have entered it.
  std::vector<std::int64_t> exchange_sizes(std::vector<std::int64_t> const& mine) const override {
    // A rank can be one exchange ahead of another.
    int const tag = size_tag_ = 3 - size_tag_;
    std::vector<std::int64_t> theirs(mine.size(), 0);
    theirs[rank_] = mine[rank_];
    std::vector<MPI_Request> sends;
    for (int r = 0; r < size_; ++r) {
      if (r == rank_ || mine[r] == 0) continue;
      check_mpi("MPI_Issend",
                MPI_Issend(&mine[r], 1, MPI_INT64_T, r, tag, comm_, &sends.emplace_back()));
    }
    MPI_Request barrier = MPI_REQUEST_NULL;
    for (int has_sent = 0, is_over = 0; is_over == 0;) {
      int has_come = 0;
      MPI_Status status;
      check_mpi("MPI_Iprobe", MPI_Iprobe(MPI_ANY_SOURCE, tag, comm_, &has_come, &status));
      if (has_come != 0) {
        check_mpi("MPI_Recv", MPI_Recv(&theirs[status.MPI_SOURCE], 1, MPI_INT64_T,
                                       status.MPI_SOURCE, tag, comm_, MPI_STATUS_IGNORE));
      } else if (has_sent != 0) {
        check_mpi("MPI_Test", MPI_Test(&barrier, &is_over, MPI_STATUS_IGNORE));
      } else {
        check_mpi("MPI_Testall", MPI_Testall(static_cast<int>(sends.size()), sends.data(),
                                             &has_sent, MPI_STATUSES_IGNORE));
        if (has_sent != 0) check_mpi("MPI_Ibarrier", MPI_Ibarrier(comm_, &barrier));
      }
    }
    return theirs;
  }

  std::shared_ptr<Transport const> split(int group) const override {
    MPI_Comm part = MPI_COMM_NULL;
    check_mpi("MPI_Comm_split", MPI_Comm_split(comm_, group, rank_, &part));
    auto transport = std::make_shared<MpiTransport>(part, gpu_aware_);
    MPI_Comm_free(&part);
    return transport;
  }

  std::unique_ptr<Transfer> transfer(std::vector<Message> const& sends,
                                     std::vector<Message> const& receives) const override {
    return std::make_unique<MpiTransfer>(comm_, sends, receives, seconds_waiting_);
  }

 private:
  bool gpu_aware_;
  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  std::shared_ptr<double> seconds_waiting_ = std::make_shared<double>(0);
  mutable int size_tag_ = 1;  ///< 1 and 2 in turn; data has 0
};

}  // namespace kordis::detail
