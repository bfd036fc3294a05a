#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "kordis/cases/detail/image_input.hpp"

namespace kordis::detail {

KORDIS_ONCE std::string ImageVolume::voxel_name(std::int64_t at) const {
  auto const& size = image.size;
  std::int64_t const all = image.voxel_count();
  at = ((at + held.first * voxels_in_a_slice(image)) % all + all) % all;
  return text("voxel (", at % size[0], ", ", at / size[0] % size[1], ", ", at / size[0] / size[1],
              ")");
}

KORDIS_ONCE void ImageVolume::require_finite() const {
  auto const look = [&](auto const* first) {
    using T = std::decay_t<decltype(*first)>;
    if (std::is_integral_v<T> ||
        (RowKind<T>::of(first, 1, voxel_count(), {0, 0}) & RowKind<T>::bad) == 0)
      return;
    auto const* const last = first + voxel_count();
    auto const* const bad =
        std::find_if(first, last, [](auto value) { return !std::isfinite(value); });
    fail(voxel_name(bad - first), " is ", std::isnan(*bad) ? "NaN" : "infinite",
         "; replace such samples first");
  };
  check_collectively(comm, [&] { visit(look); });
}

/// Collective.
template <class T>
std::set<T> on_any_rank(Communicator const& comm, std::set<T> const& mine) {
  auto const all = all_gather_lists(comm, std::vector<T>(mine.begin(), mine.end()));
  return {all.begin(), all.end()};
}

KORDIS_ONCE std::set<std::int64_t> ImageVolume::labels() const {
  std::set<std::int64_t> found;
  char const* const advice = "; this is no label image, so give an iso-value";
  check_collectively(comm, [&] {
    for_each_change([&](double value, std::int64_t at) {
      if (std::abs(value - std::round(value)) > 0.01 || std::abs(value) > 1e15) {
        fail(voxel_name(at), " is ", value, advice);
      }
      found.insert(std::llround(value));
      return found.size() <= most_labels + 1;
    });
  });
  found = on_any_rank(comm, found);
  if (found.size() > most_labels + 1) fail("there are more than ", most_labels, " values", advice);
  return found;
}

KORDIS_ONCE bool ImageVolume::is_stepped() const {
  constexpr std::size_t few = 16;
  std::set<double> found;
  for_each_change(
      [&](double value, std::int64_t /*at*/) { return found.insert(value), found.size() <= few; });
  return on_any_rank(comm, found).size() <= few;
}

KORDIS_ONCE VoxelRule VoxelRule::of_iso(ImageVolume const& volume, double iso, bool is_above) {
  if (!std::isfinite(iso)) throw InputError(text("the iso-value must be finite, but is ", iso));
  auto const range = as_mask(LevelSetBody<int>{0, iso, is_above});
  return {volume.is_stepped(), range.low, range.high, iso, is_above};
}

KORDIS_ONCE void VoxelRule::require_any(ImageVolume const& volume) const {
  bool any = false;
  volume.for_each_change([&](double value, std::int64_t /*at*/) { return !(any = holds(value)); });
  if (!all_reduce(volume.comm, any, Reduction::max))
    volume.fail("no voxel is ", is_above ? "above " : "below ", iso);
}

[[noreturn]] KORDIS_ONCE void refuse_label(ImageVolume const& volume, std::int64_t label,
                                           std::set<std::int64_t> const& present) {
  std::vector<std::int64_t> shown(present.begin(), present.end());
  shown.resize(std::min<std::size_t>(shown.size(), 20));
  volume.fail("there is no label ", label, "; the labels are ", join(shown),
              shown.size() < present.size() ? ", ..." : "");
}

KORDIS_ONCE void require_one_rule(bool has_label, bool has_iso, bool above) {
  if (has_label && has_iso) throw InputError("give labels or an iso-value, not both");
  if (above && !has_iso) throw InputError("'above' needs an iso-value");
}

KORDIS_ONCE VoxelRule choose_body(ImageVolume const& volume, cases::BodyChoice const& choice) {
  require_one_rule(choice.label.has_value(), choice.iso.has_value(), choice.above);
  volume.require_finite();
  if (choice.iso) {
    auto const rule = VoxelRule::of_iso(volume, *choice.iso, choice.above);
    rule.require_any(volume);
    return rule;
  }
  auto present = volume.labels();
  if (choice.label && present.count(*choice.label) == 0)
    refuse_label(volume, *choice.label, present);
  present.erase(0);
  if (!choice.label && present.size() != 1) {
    volume.fail("there are ", present.size(), " labels; choose one, or an iso-value");
  }
  return VoxelRule::of_label(choice.label ? *choice.label : *present.begin());
}

KORDIS_ONCE io::Image load_image(Path const& file, io::NiftiAffine affine, std::string const& space,
                                 cases::Reporter const& reporter, SliceChoice const& choose) {
  io::Image image = read_image_slices(file, affine, choose);
  for (auto const& note : image.notes) reporter.warning(note);
  if (space.empty()) return image;
  if (image.space.empty()) {
    reporter.warning(
        text(file.string(), ": the header names no anatomical axes; ", space, " was assumed"));
  }
  for (std::size_t r = 0; r < image.space.size(); ++r) {
    if (image.space[r] == space[r]) continue;
    image.grid.origin[r] *= -1;
    for (auto& step : image.grid.steps) step[r] *= -1;
  }
  image.space = space;
  return image;
}

KORDIS_ONCE cases::Summary describe_image(Path const& file, io::Image const& image) {
  cases::Summary summary{{"file", file.string()}};
  for (int d = 0; d < image.dimensions; ++d) {
    summary["size"].push_back(image.size[d]);
    summary["spacing_mm"].push_back(norm(vec(image.grid.steps[d])));
  }
  summary["frames"] = image.frames;
  summary["layers"] = image.layers;
  summary["space"] = image.space;
  summary["affine"] = image.affine;
  summary["affines_disagree"] = image.affines_disagree;
  return summary;
}

}  // namespace kordis::detail
