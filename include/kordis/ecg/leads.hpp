#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "kordis/core/detail/text.hpp"
#include "kordis/core/error.hpp"

namespace kordis {

/// In the order of `twelve_leads`.
inline constexpr std::array twelve_lead_names{"I",  "II", "III", "aVR", "aVL", "aVF",
                                              "V1", "V2", "V3",  "V4",  "V5",  "V6"};

/// From the potentials at the right arm, left arm and left leg, and at V1 to V6. The tenth
/// electrode, on the right leg, is the ground and enters no lead.
inline std::array<double, 12> twelve_leads(std::array<double, 9> const& potentials) {
  double const right = potentials[0];
  double const left = potentials[1];
  double const foot = potentials[2];
  std::array<double, 12> leads{left - right,
                               foot - right,
                               foot - left,
                               right - (left + foot) / 2,
                               left - (right + foot) / 2,
                               foot - (right + left) / 2};
  for (int k = 0; k < 6; ++k) leads[6 + k] = potentials[3 + k] - (right + left + foot) / 3;
  return leads;
}

/// Finds the electrodes of the twelve leads among any others, by name. Not collective.
class StandardElectrodes {
 public:
  /// Looks for RA, LA, LL and V1 to V6 among `names`, in any letter case and order.
  explicit StandardElectrodes(std::vector<std::string> const& names) : count_(names.size()) {
    for (char const* name : {"RA", "LA", "LL", "V1", "V2", "V3", "V4", "V5", "V6"}) {
      auto const found = std::find_if(names.begin(), names.end(), [&](auto const& one) {
        return detail::lowercase(one) == detail::lowercase(name);
      });
      places_.push_back(found - names.begin());
      if (found == names.end()) missing_.emplace_back(name);
    }
  }

  /// Those of the nine that are not there. The twelve leads need this to be empty.
  std::vector<std::string> const& missing() const { return missing_; }

  /// `twelve_leads`, from a potential for each of the names, in their order.
  /// \throws InputError if an electrode is missing, or the count of potentials is another
  std::array<double, 12> leads(std::vector<double> const& potentials) const {
    if (!missing_.empty())
      throw InputError("the twelve leads also need the electrodes " + detail::join(missing_));
    if (potentials.size() != count_) {
      throw InputError(
          detail::text("there are ", potentials.size(), " potentials for ", count_, " electrodes"));
    }
    std::array<double, 9> standard{};
    for (std::size_t k = 0; k < standard.size(); ++k) standard[k] = potentials[places_[k]];
    return twelve_leads(standard);
  }

 private:
  std::size_t count_;
  std::vector<std::size_t> places_;
  std::vector<std::string> missing_;
};

}  // namespace kordis
