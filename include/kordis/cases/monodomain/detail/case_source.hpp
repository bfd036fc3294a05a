#pragma once

#include <cmath>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "kordis/cases/report.hpp"
#include "kordis/core/detail/require.hpp"
#include "kordis/tissue/detail/stimuli.hpp"

namespace kordis::detail {

/// Where a case came from. All is empty for one that was built in memory.
struct CaseSource {
  Path file;
  /// From a member's path, such as "regions[0].fibrosis", to "case.toml:7: region.fibrosis".
  std::map<std::string, std::string> origins;
  std::set<std::string> written;  ///< the paths of the members that the file gives
  std::vector<Path> other_inputs;
  cases::Summary settings;  ///< every value that was read, or whose default was taken
  bool is_eikonal = false;  ///< the case then needs no end, and has no scheme of diffusion

  /// For a message about the case as a whole.
  std::string in_file(std::string const& what) const {
    return file.empty() ? what : file.string() + ": " + what;
  }
};

/// A member of a case, as messages name it: by its line in a file, or else by its path.
class CaseMember {
 public:
  CaseMember(CaseSource const& source, std::string path)
      : source_(&source), path_(std::move(path)) {}

  CaseMember operator/(std::string_view name) const { return {*source_, text(path_, ".", name)}; }
  CaseMember operator[](std::size_t index) const {
    return {*source_, text(path_, "[", index, "]")};
  }

  bool is_in_memory() const { return source_->file.empty(); }
  bool is_written() const { return source_->written.count(path_) > 0; }
  std::string const& path() const { return path_; }
  std::string name() const {
    auto const found = source_->origins.find(path_);
    return found == source_->origins.end() ? path_ : found->second;
  }

  void require(bool holds, std::string_view problem) const {
    if (!holds) throw InputError(text(name(), " ", problem));
  }
  void require_positive(double value) const { detail::require_positive(name(), value); }
  void require_not_negative(double value) const { detail::require_not_negative(name(), value); }
  void require_finite(double value) const {
    require(std::isfinite(value), "must be a finite number");
  }
  void require_finite(Point const& p) const {
    require(std::isfinite(p[0]) && std::isfinite(p[1]) && std::isfinite(p[2]),
            "must be finite numbers");
  }
  void require_from(int least, int value) const {
    require(value >= least, text("must be a whole number from ", least, " up"));
  }

 private:
  CaseSource const* source_;
  std::string path_;
};

inline void validate_pulse(Pulse const& pulse, CaseMember const& at) {
  (at / "start_ms").require_not_negative(pulse.start_ms);
  (at / "duration_ms").require_positive(pulse.duration_ms);
  with_context(at.name(), [&] { require_valid(pulse); });
}

}  // namespace kordis::detail
