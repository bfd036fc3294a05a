#pragma once

#include <filesystem>

#include "kordis/core/detail/linkage.hpp"

namespace kordis::cases {

/// While it lives, no other run can use a folder of results. A run takes this lock itself, so a
/// program needs one only to add files of its own afterwards. The system releases the lock of a
/// process that is killed. Not collective.
class FolderLock {
 public:
  /// Locks `folder`, which must exist, through the file `.kordis-lock` in it.
  /// \throws InputError if the folder is in use, or cannot be written
  explicit FolderLock(std::filesystem::path const& folder);
  FolderLock(FolderLock const&) = delete;
  FolderLock& operator=(FolderLock const&) = delete;
  /// Removes the file, and releases the lock.
  ~FolderLock();

  /// False on a file system that has no locks.
  bool is_held() const { return is_held_; }

 private:
  std::filesystem::path file_;
  int descriptor_ = -1;
  bool is_held_ = false;
};

}  // namespace kordis::cases

#ifndef KORDIS_COMPILED
#include "kordis/cases/detail/folder_lock_definitions.hpp"
#endif
