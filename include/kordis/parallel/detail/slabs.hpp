#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "kordis/parallel/detail/collectives.hpp"

namespace kordis::detail {

using Ids = std::vector<std::int64_t>;

/// The rows of a whole array, in their order, cut into a run for each rank. It is where ranks meet
/// that know a row by its number alone. Rows move in rounds, so the buffers stay small.
class Slabs {
 public:
  static constexpr std::size_t rows_in_a_round = std::size_t{1} << 18U;

  static Slabs even(Communicator const& comm, std::int64_t rows) {
    return {comm, rows, (rows + comm.size() - 1) / comm.size()};
  }
  static Slabs on_root(Communicator const& comm, std::int64_t rows) { return {comm, rows, rows}; }

  Communicator const& comm() const { return comm_; }
  std::int64_t rows() const { return rows_; }
  std::int64_t first() const { return start(comm_.rank()); }
  std::int64_t size() const { return start(comm_.rank() + 1) - first(); }
  int rank_of(std::int64_t row) const { return static_cast<int>(row / each_); }

  /// Collective. Calls `work(first, last)` for the parts of `count` items, equally often on all.
  template <class Work>
  static void in_rounds(Communicator const& comm, std::size_t count, Work const& work) {
    std::size_t const most = all_reduce(comm, count, Reduction::max);
    for (std::size_t at = 0; at < most; at += rows_in_a_round)
      work(std::min(at, count), std::min(at + rows_in_a_round, count));
  }

  /// Collective. This rank's slab of the rows that the ranks give: `get(i, row)` writes row
  /// `id(i)`. Rows that none gives are zero.
  template <class T, class Id, class Get>
  std::vector<T> store(std::size_t count, std::size_t columns, Id const& id, Get const& get) const {
    std::vector<T> slab(size() * columns);
    std::int64_t const own = first();
    in_rounds(comm_, count, [&](std::size_t from, std::size_t to) {
      std::vector<Ids> ids(comm_.size());
      std::vector<std::vector<T>> values(comm_.size());
      for (std::size_t i = from; i < to; ++i) {
        std::int64_t const row = id(i);
        if (has(row)) {
          get(i, &slab[(row - own) * columns]);
          continue;
        }
        ids[rank_of(row)].push_back(row);
        auto& list = values[rank_of(row)];
        list.resize(list.size() + columns);
        get(i, &list[list.size() - columns]);
      }
      ids = all_to_all(comm_, std::move(ids));
      values = all_to_all(comm_, std::move(values));
      for (std::size_t r = 0; r < ids.size(); ++r) {
        for (std::size_t k = 0; k < ids[r].size(); ++k)
          copy_row(&values[r][k * columns], columns, &slab[(ids[r][k] - own) * columns]);
      }
    });
    return slab;
  }

  template <class T>
  std::vector<T> store(Ids const& ids, std::vector<T> const& values,
                       std::size_t columns = 1) const {
    return store<T>(
        ids.size(), columns, [&](std::size_t i) { return ids[i]; },
        [&](std::size_t i, T* row) { copy_row(&values[i * columns], columns, row); });
  }

  /// Collective. The rows with these `ids`, from the ranks' slabs.
  template <class T>
  std::vector<T> fetch(std::vector<T> const& slab, Ids const& ids, std::size_t columns = 1) const {
    std::vector<T> rows(ids.size() * columns);
    std::int64_t const own = first();
    in_rounds(comm_, ids.size(), [&](std::size_t from, std::size_t to) {
      std::vector<Ids> wanted(comm_.size());
      std::vector<std::vector<std::size_t>> places(comm_.size());
      for (std::size_t i = from; i < to; ++i) {
        if (has(ids[i])) {
          copy_row(&slab[(ids[i] - own) * columns], columns, &rows[i * columns]);
          continue;
        }
        wanted[rank_of(ids[i])].push_back(ids[i]);
        places[rank_of(ids[i])].push_back(i);
      }
      wanted = all_to_all(comm_, std::move(wanted));
      std::vector<std::vector<T>> values(comm_.size());
      for (std::size_t r = 0; r < values.size(); ++r) {
        values[r].resize(wanted[r].size() * columns);
        for (std::size_t k = 0; k < wanted[r].size(); ++k)
          copy_row(&slab[(wanted[r][k] - own) * columns], columns, &values[r][k * columns]);
      }
      values = all_to_all(comm_, std::move(values));
      for (std::size_t r = 0; r < values.size(); ++r) {
        for (std::size_t k = 0; k < places[r].size(); ++k)
          copy_row(&values[r][k * columns], columns, &rows[places[r][k] * columns]);
      }
    });
    return rows;
  }

  /// Collective. From the ranks that have rows `from` to those that want rows `to`.
  template <class T>
  std::vector<T> move(Ids const& from, std::vector<T> const& values, Ids const& to,
                      std::size_t columns = 1) const {
    return fetch(store(from, values, columns), to, columns);
  }

 private:
  Slabs(Communicator comm, std::int64_t rows, std::int64_t each)
      : comm_(std::move(comm)),
        rows_(rows),
        each_(std::max<std::int64_t>(each, 1)),
        own_(comm_.rank() * each_) {}

  std::int64_t start(int rank) const { return std::min(rows_, rank * each_); }
  bool has(std::int64_t row) const { return row >= own_ && row < own_ + each_; }

  /// Rows are too short for a call of `memmove` to pay.
  template <class T>
  static void copy_row(T const* from, std::size_t columns, T* to) {
    to[0] = from[0];
    for (std::size_t c = 1; c < columns; ++c) to[c] = from[c];
  }

  Communicator comm_;
  std::int64_t rows_;
  std::int64_t each_;
  std::int64_t own_;
};

/// Collective. Sends each question to rank `home(question)`, and returns their answers in order.
/// Each rank calls `respond` once, with all that came to it in the order of the ranks.
template <class Answer, class Question, class Home, class Respond>
std::vector<Answer> ask(Communicator const& comm, std::vector<Question> const& questions,
                        Home const& home, Respond const& respond) {
  std::vector<std::vector<Question>> lists(comm.size());
  for (auto const& question : questions) lists[home(question)].push_back(question);
  lists = all_to_all(comm, std::move(lists));
  std::vector<Question> all;
  std::vector<std::size_t> ends;
  for (auto& list : lists) {
    all.insert(all.end(), list.begin(), list.end());
    ends.push_back(all.size());
    std::vector<Question>().swap(list);
  }
  std::vector<Answer> answers = respond(std::exchange(all, {}));
  std::vector<std::vector<Answer>> replies(comm.size());
  for (std::size_t r = 0; r < ends.size(); ++r)
    replies[r].assign(answers.begin() + (r > 0 ? ends[r - 1] : 0), answers.begin() + ends[r]);
  replies = all_to_all(comm, std::move(replies));
  std::vector<std::size_t> next(comm.size(), 0);
  answers.clear();
  for (auto const& question : questions) {
    int const r = home(question);
    answers.push_back(replies[r][next[r]++]);
  }
  return answers;
}

}  // namespace kordis::detail
