#pragma once

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <string>

#include "kordis/cases/folder_lock.hpp"
#include "kordis/io/detail/files.hpp"

namespace kordis::cases {

KORDIS_ONCE FolderLock::FolderLock(std::filesystem::path const& folder)
    : file_(folder / ".kordis-lock") {
  for (;; close(descriptor_)) {
    descriptor_ = open(file_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (descriptor_ < 0)
      throw InputError(folder.string() + ": cannot write: " + detail::last_error());
    is_held_ = flock(descriptor_, LOCK_EX | LOCK_NB) == 0;
    if (!is_held_ && errno == EWOULDBLOCK) {
      close(descriptor_);
      std::string holder;
      std::getline(std::ifstream(file_), holder);
      throw InputError(folder.string() + ": another run is using this folder" +
                       (holder.empty() ? "" : " (" + holder + ")") +
                       ". Wait for it, or choose another folder");
    }
    // The last holder may have removed the file since it was opened here.
    struct stat opened {};
    struct stat named {};
    if (!is_held_ || (fstat(descriptor_, &opened) == 0 && stat(file_.c_str(), &named) == 0 &&
                      opened.st_ino == named.st_ino))
      break;
  }
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  auto const holder = detail::text("process ", getpid(), " on ", host.data(), "\n");
  // Only for the message above, so a failure does not matter.
  [[maybe_unused]] auto const written = write(descriptor_, holder.data(), holder.size());
}

KORDIS_ONCE FolderLock::~FolderLock() {
  unlink(file_.c_str());
  close(descriptor_);
}

}  // namespace kordis::cases
