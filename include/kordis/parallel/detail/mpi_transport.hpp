#pragma once

#include <mpi.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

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

class MpiTransfer final : public Transfer {
 public:
  MpiTransfer(MPI_Comm comm, std::vector<Message> const& sends,
              std::vector<Message> const& receives)
      : comm_(comm),
        sends_(in_pieces(sends)),
        receives_(in_pieces(receives)),
        requests_(sends_.size() + receives_.size(), MPI_REQUEST_NULL) {}

  void start() override {
    auto* request = requests_.data();
    for (auto const& m : receives_) {
      check_mpi("MPI_Irecv", MPI_Irecv(m.data, static_cast<int>(m.bytes), MPI_BYTE, m.rank, 0,
                                       comm_, request++));
    }
    for (auto const& m : sends_) {
      check_mpi("MPI_Isend", MPI_Isend(m.data, static_cast<int>(m.bytes), MPI_BYTE, m.rank, 0,
                                       comm_, request++));
    }
  }

  void finish() override {
    check_mpi("MPI_Waitall", MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(),
                                         MPI_STATUSES_IGNORE));
  }

 private:
  // MPI counts are ints.
  static std::vector<Message> in_pieces(std::vector<Message> const& messages) {
    constexpr std::size_t most = std::size_t{1} << 30U;
    std::vector<Message> pieces;
    for (auto const& m : messages) {
      for (std::size_t at = 0; at < m.bytes; at += most) {
        pieces.push_back({m.rank, static_cast<char*>(m.data) + at, std::min(most, m.bytes - at)});
      }
    }
    return pieces;
  }

  MPI_Comm comm_;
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

  void all_reduce(double* values, int count, Reduction how) const override {
    MPI_Op op = how == Reduction::sum ? MPI_SUM : (how == Reduction::min ? MPI_MIN : MPI_MAX);
    check_mpi("MPI_Allreduce", MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, op, comm_));
  }

  void all_gather(void const* mine, std::size_t bytes, void* all) const override {
    auto const count = static_cast<int>(bytes);
    check_mpi("MPI_Allgather", MPI_Allgather(mine, count, MPI_BYTE, all, count, MPI_BYTE, comm_));
  }

  std::vector<std::int64_t> all_to_all(std::vector<std::int64_t> const& mine) const override {
    std::vector<std::int64_t> theirs(mine.size());
    check_mpi("MPI_Alltoall",
              MPI_Alltoall(mine.data(), 1, MPI_INT64_T, theirs.data(), 1, MPI_INT64_T, comm_));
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
    return std::make_unique<MpiTransfer>(comm_, sends, receives);
  }

 private:
  bool gpu_aware_;
  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace kordis::detail
