#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/folder_lock.hpp"
#include "kordis/cases/report.hpp"
#include "kordis/io/detail/commit_watcher.hpp"

namespace kordis::detail {

/// A folder that holds one run's results, under a lock. It keeps a list of the files that runs
/// write there, and removes no other. It lives on rank 0.
class ResultsFolder {
 public:
  /// Makes and locks the folder. Until `begin`, an earlier run's summary is hidden, and all can be
  /// undone.
  ResultsFolder(Path folder, cases::Reporter reporter);
  ResultsFolder(ResultsFolder const&) = delete;
  ResultsFolder& operator=(ResultsFolder const&) = delete;
  ~ResultsFolder();

  Path const& path() const { return folder_; }
  /// Where the hidden summary is, if there is one.
  Path earlier_summary() const { return hidden("summary.json"); }
  bool has_begun() const { return has_begun_; }

  /// Clears the earlier results away, but for `inputs`, and for the `continued` files of a run that
  /// resumes. From here on it notes each file that this thread writes in the folder.
  void begin(std::vector<Path> const& inputs, std::set<std::string> const& continued = {});

 private:
  static constexpr std::int64_t any_size = -1;

  Path hidden(std::string const& name) const { return folder_ / (".kordis-earlier-" + name); }
  Path list_file() const { return folder_ / ".kordis-files"; }

  void read_list();
  void write_list() const;
  std::vector<std::string> files() const;
  bool is_ours(std::string const& name) const;
  void note_commit(Path const& temporary, Path const& target);
  void move_aside(std::string const& name);

  Path folder_;
  cases::Reporter reporter_;
  bool was_made_ = false;
  bool has_begun_ = false;
  bool has_unlisted_run_ = false;  ///< of a release that kept no list
  std::optional<cases::FolderLock> lock_;
  std::set<std::pair<std::string, std::int64_t>> listed_;  ///< names and sizes
  Path aside_;                                             ///< made when it is first needed
  CommitWatcher watcher_;
  CommitWatcher const* outer_ = nullptr;
};

}  // namespace kordis::detail

#ifndef KORDIS_COMPILED
#include "kordis/cases/detail/results_folder_definitions.hpp"
#endif
