#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kordis/cases/measure/detail/heart_function.hpp"
#include "kordis/cases/measure/detail/image_slab.hpp"
#include "kordis/cases/measure/detail/region_table.hpp"
#include "kordis/cases/measure/job.hpp"
#include "kordis/core/detail/stopwatch.hpp"
#include "kordis/io/detail/output_file.hpp"

namespace kordis {
namespace detail {

inline void require_valid(cases::MeasureJob const& job) {
  if (job.inputs.empty()) throw InputError("there is no image to measure");
  require_one_rule(job.labels.size() + job.cavity.size() + job.wall.size() > 0, job.iso.has_value(),
                   job.above);
  wavelet_stencil(job.integrals.genus);
  require_not_negative("the smoothing", job.integrals.smoothing);
  require_positive("the density", job.density_g_per_ml);
  require_positive("the frame interval", job.frame_interval_ms.value_or(1));
  if (!job.space.empty() && job.space != "RAS" && job.space != "LPS") {
    throw InputError(unknown_name("space", job.space, std::array{"RAS", "LPS"}));
  }
  if (std::find_first_of(job.cavity.begin(), job.cavity.end(), job.wall.begin(), job.wall.end()) !=
      job.cavity.end()) {
    throw InputError("a label cannot be both cavity and wall");
  }
  if (job.cut.is_given() && !job.meet.is_given()) throw InputError("a cut needs a body to meet");
  std::string const format = lowercase(job.output.extension().string());
  if (!job.output.empty() && format != ".json" && format != ".csv") {
    throw InputError(job.output.string() + ": the output must be a .json or .csv file");
  }
}

inline bool same_voxels(io::Image const& a, io::Image const& b) {
  bool same = a.size == b.size && a.dimensions == b.dimensions;
  double const tolerance = 0.05 * norm(vec(a.grid.steps[0]));
  for (int d = 0; d < 3; ++d) {
    same &= a.size[d] * norm(vec(a.grid.steps[d]) - vec(b.grid.steps[d])) < 10 * tolerance;
  }
  return same && norm(vec(a.grid.origin) - vec(b.grid.origin)) < tolerance;
}

template <class Exec>
class MeasureRun {
 public:
  MeasureRun(Exec const& exec, Communicator const& comm, cases::MeasureJob const& job,
             cases::Reporter const& reporter)
      : exec_(exec), comm_(comm), job_(job), reporter_(reporter), space_(job.space) {
    for (auto const* const list : {&job.labels, &job.cavity, &job.wall})
      needed_.insert(list->begin(), list->end());
  }

  cases::Summary run() {
    for (std::size_t n = 0; n < job_.inputs.size(); ++n) measure_file(n);
    if (regions_.empty()) {
      throw InputError(job_.inputs[0].string() + ": there is no label other than 0");
    }
    cases::Summary summary{
        {"images", images_}, {"genus", job_.integrals.genus}, {"regions", regions_}};
    for (auto const& line : RegionTable(regions_).lines()) reporter_.note(line);
    std::set<std::string> cut_off;
    for (auto const& region : regions_) {
      if (region["touches_edge"])
        cut_off.insert(job_.iso ? "the body" : text("label ", region["label"].dump()));
    }
    if (!cut_off.empty()) {
      reporter_.note(text("touching the image's edge, and so perhaps not whole: ", join(cut_off)));
    }
    if (!empty_frames_.empty()) {
      summary["empty_frames"] = empty_frames_;
      reporter_.warning(
          text("these frames have no label, and are left out: ", join(empty_frames_)));
    }
    report_heart({job_.cavity, job_.wall, job_.density_g_per_ml}, frame_, empty_frames_, summary,
                 reporter_);
    summary["seconds"] = {{"read", read_seconds_}, {"compute", clock_.seconds() - read_seconds_}};
    return summary;
  }

 private:
  struct Loaded {
    io::Image image;
    Slices held;
  };

  Loaded load(Path const& file) {
    Stopwatch const clock;
    Loaded loaded;
    auto& image = loaded.image;
    // A spare slice serves a second image whose spacing is rounded differently.
    auto const choose = [&](io::Image const& header) {
      io::Image empty;
      empty.dimensions = header.dimensions;
      empty.size = header.size;
      empty.grid = header.grid;
      empty.grid.edges = job_.edges;
      return loaded.held = SlabShape(comm_, empty, job_.integrals, /*spare=*/1).slices;
    };
    check_collectively(comm_, [&] {
      image = load_image(file, job_.affine, space_, reporter_,
                         comm_.size() > 1 ? SliceChoice(choose) : nullptr);
      if (comm_.rank() == 0 && !job_.output.empty()) require_writable(job_.output, image.data_file);
    });
    if (comm_.size() == 1) loaded.held = {0, slices_of(image)};
    if (images_.empty()) space_ = image.space;
    image.grid.edges = job_.edges;
    read_seconds_ += clock.seconds();
    return loaded;
  }

  void measure_file(std::size_t n) {
    Path const& file = job_.inputs[n];
    Loaded const loaded = load(file);
    auto const& image = loaded.image;
    images_.push_back(describe_image(file, image));
    reporter_.note(
        text(file.string(), ": ",
             join(images_.back()["size"].template get<std::vector<int>>(), " x "), " voxels of ",
             join(images_.back()["spacing_mm"].template get<std::vector<double>>(), " x "),
             " mm, from the ", image.affine, image.space.empty() ? "" : ", in " + image.space));
    if (job_.cavity.size() + job_.wall.size() > 0 && (image.dimensions == 2 || image.layers > 1)) {
      throw InputError(file.string() + ": cavity and wall need a 3D image with one layer");
    }
    if (n == 0) {
      if (!job_.meet.file.empty()) meet_image_ = load(job_.meet.file);
      if (!job_.cut.file.empty()) cut_image_ = load(job_.cut.file);
      reporter_.progress(0);
    }
    std::set<std::int64_t> in_any_layer;
    int const volumes = image.frames * image.layers;
    for (int index = 0; index < volumes; ++index) {
      ImageVolume const volume{image, file, index, loaded.held, comm_};
      volume.require_finite();
      auto labels = job_.iso ? std::set<std::int64_t>{} : volume.labels();
      in_any_layer.insert(labels.begin(), labels.end());
      bool const ends_frame = image.layers == 1 || index + 1 == volumes;
      // Often only the frames of end diastole and end systole are segmented.
      bool const is_empty = !job_.iso && (image.frames > 1 || job_.inputs.size() > 1) &&
                            image.layers == 1 && labels == std::set<std::int64_t>{0};
      if (is_empty) empty_frames_.push_back(frame_);
      for (auto const label : needed_) {
        if (!is_empty && ends_frame && in_any_layer.count(label) == 0)
          refuse_label(volume, label, in_any_layer);
      }
      measure_volume(volume, labels);
      if (ends_frame) {
        in_any_layer.clear();
        ++frame_;
      }
      if (volumes > 1 || job_.inputs.size() > 1) {
        reporter_.progress((static_cast<double>(n) + (index + 1.0) / volumes) /
                           static_cast<double>(job_.inputs.size()));
      }
    }
  }

  /// The first keys of a region, which say where it is from.
  cases::Summary identity(ImageVolume const& volume) const {
    auto const& image = volume.image;
    cases::Summary region = cases::Summary::object();
    if (job_.inputs.size() > 1) region["file"] = volume.file.string();
    if (job_.inputs.size() > 1 || image.frames > 1) {
      region["frame"] = frame_;
      double const interval =
          job_.frame_interval_ms.value_or(job_.inputs.size() > 1 ? 0 : image.frame_interval_ms);
      if (interval > 0) region["time_ms"] = frame_ * interval;
    }
    if (image.layers > 1) region["layer"] = volume.index;
    return region;
  }

  void measure_volume(ImageVolume const& volume, std::set<std::int64_t> const& present) {
    auto const& image = volume.image;
    std::vector<VoxelRule> rules;
    std::vector<cases::Summary> regions;
    if (job_.iso) {
      rules.push_back(VoxelRule::of_iso(volume, *job_.iso, job_.above));
      regions.push_back(identity(volume));
      regions.back().update(
          {{"label", nullptr}, {"iso", *job_.iso}, {"is_mask", rules[0].is_mask}});
    }
    for (auto const label : present) {
      if (needed_.count(label) == 0 && (label == 0 || !job_.labels.empty())) continue;
      rules.push_back(VoxelRule::of_label(label));
      regions.push_back(identity(volume));
      regions.back()["label"] = label;
      auto const name = image.names.find({image.layers > 1 ? volume.index : 0, label});
      if (name != image.names.end()) regions.back()["name"] = name->second;
    }
    SlabShape const slab(comm_, image, job_.integrals);
    auto const shapes = measure_bodies(exec_, slab, volume, rules, job_.integrals);
    if (job_.iso && shapes[0].voxels == 0) rules[0].require_any(volume);
    auto const meet = other_body(volume, job_.meet, meet_image_, slab.slices);
    auto const cut = other_body(volume, job_.cut, cut_image_, slab.slices);
    for (std::size_t k = 0; k < rules.size(); ++k) {
      add_shape(regions[k], shapes[k], image.dimensions);
      if (meet) {
        BodyHeights const own(volume, rules[k], slab.slices);
        auto& length = regions[k]["curve_length_mm"];
        if (all_reduce(comm_, own.values != meet->values, Reduction::max)) {
          length = curve_length(exec_, comm_, slab, image, own, *meet, cut ? &*cut : nullptr,
                                job_.integrals);
        }
      }
      regions_.push_back(regions[k]);
    }
  }

  std::optional<BodyHeights> other_body(ImageVolume const& volume, cases::BodyChoice choice,
                                        Loaded const& loaded, Slices const& slices) const {
    if (!choice.is_given()) return {};
    if (volume.image.dimensions == 2) volume.fail("surfaces meet in a curve only in 3D");
    if (!choice.label && !choice.iso && job_.iso) {
      choice.iso = job_.iso;
      choice.above |= job_.above;
    }
    int const frames = loaded.image.frames;
    ImageVolume const other =
        choice.file.empty()
            ? volume
            : ImageVolume{loaded.image, choice.file, frames > 1 ? frame_ : 0, loaded.held, comm_};
    if (other.image.layers > 1) other.fail("curves need an image with one layer");
    if (!choice.file.empty() && other.index >= frames)
      other.fail("the file has only ", frames, " frames");
    if (!same_voxels(volume.image, other.image)) {
      other.fail("its voxels are not those of ", volume.file.string(), "; resample it first");
    }
    return BodyHeights(other, choose_body(other, choice), slices);
  }

  Exec const& exec_;
  Communicator const& comm_;
  cases::MeasureJob const& job_;
  cases::Reporter const& reporter_;
  std::string space_;
  std::set<std::int64_t> needed_;
  Loaded meet_image_;
  Loaded cut_image_;
  cases::Summary images_ = cases::Summary::array();
  cases::Summary regions_ = cases::Summary::array();
  int frame_ = 0;
  std::vector<int> empty_frames_;
  Stopwatch clock_;
  double read_seconds_ = 0;
};

}  // namespace detail

namespace cases {

template <class Exec>
Summary run_measure(Exec const& exec, Communicator const& comm, MeasureJob const& job,
                    Reporter const& reporter) {
  detail::require_valid(job);
  detail::on_root(comm, [&] {
    if (job.output.empty()) return;
    for (auto const& input : job.inputs) check_output(job.output, input);
    for (auto const& input : {job.meet.file, job.cut.file}) check_output(job.output, input);
  });
  Summary const summary = detail::MeasureRun<Exec>(exec, comm, job, reporter).run();
  detail::on_root(comm, [&] {
    if (job.output.empty()) return;
    if (detail::lowercase(job.output.extension().string()) == ".csv") {
      detail::RegionTable(summary["regions"]).write_csv(job.output);
    } else {
      write_summary(job.output, summary);
    }
    reporter.note("wrote " + job.output.string());
  });
  return summary;
}

}  // namespace cases
}  // namespace kordis
