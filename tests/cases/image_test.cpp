#include <functional>
#include <map>
#include <pugixml.hpp>

#include "kordis/core/detail/text.hpp"
#include "kordis/io/image_file.hpp"
#include "support/drivers.hpp"
#include "support/geometry.hpp"
#include "support/images.hpp"

using namespace kordis;

namespace {

std::vector<double> const twelve{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 111};
std::string const small_nrrd =
    "NRRD0004\n# a remark\ntype: short\ndimension: 3\nsizes: 2 3 2\nspace: "
    "left-posterior-superior\n"
    "space directions: (0,2,0) (-1, 0, 0) (0,0,3)\nspace origin: (5,6,7)\nendian: "
    "little\nencoding: raw\n";

std::vector<double> values_of(io::Image const& image) {
  return std::visit([](auto const& all) { return std::vector<double>(all.begin(), all.end()); },
                    image.voxels);
}

double distance(VoxelGrid const& a, VoxelGrid const& b) {
  double sum = norm(vec(a.origin) - vec(b.origin));
  for (int d = 0; d < 3; ++d) sum += norm(vec(a.steps[d]) - vec(b.steps[d]));
  return sum;
}

using Function = std::function<double(Vec const&)>;

/// Frames of n^3 floats at a spacing of h, about the origin.
std::string cube_image(int n, double h, std::vector<Function> const& frames) {
  double const start = -h * (n - 1) / 2;
  std::vector<double> values;
  for (auto const& frame : frames) {
    for (int at = 0; at < n * n * n; ++at) {
      auto const place = [&](int i) { return start + h * (i % n); };
      values.push_back(frame({place(at), place(at / n), place(at / n / n)}));
    }
  }
  NiftiOne header{{1.0 * n, 1.0 * n, 1.0 * n, static_cast<double>(frames.size())},
                  {1, h, h, h, 0.04},
                  {0, 0, 0, start, start, start}};
  header.datatype = 16;
  header.units = 2 + 8;
  return header.bytes() + bytes_of<float>(values);
}

/// A round cavity, 1, in a wall, 2, of constant volume.
Function ventricle(double radius) {
  return [radius](Vec const& p) {
    return norm(p) < radius ? 1 : (norm(p) < std::cbrt(std::pow(radius, 3) + 19000) ? 2 : 0);
  };
}

}  // namespace

TEST_CASE("NIfTI files read alike in either byte order, compressed or paired", "[io][images]") {
  Scratch const folder;
  double const root_half = std::sqrt(0.5);
  NiftiOne header{{2, 3, 2}, {-1, 2, 1, 3}, {0, 0, root_half, 5, 6, 7}};
  header.big_endian = GENERATE(false, true);
  std::string const data = bytes_of<std::int16_t>(twelve, header.big_endian);
  std::string pair = header.bytes().replace(344, 3, "ni1").replace(108, 4, 4, '\0');
  folder.write("pair.img.gz", gzipped(data));
  for (auto const& file : {folder.write("a.nii", header.bytes() + data),
                           folder.write("b.nii.gz", gzipped(header.bytes() + data)),
                           folder.write("members.nii.gz", gzipped(header.bytes()) + gzipped(data)),
                           folder.write("pair.hdr", pair.substr(0, 348))}) {
    auto const image = io::read_image(file);
    CHECK(values_of(image) == twelve);
    CHECK(distance(image.grid, {{5, 6, 7}, {{{0, 2, 0}, {-1, 0, 0}, {0, 0, -3}}}}) < 1e-6);
    CHECK((image.affine == "qform" && image.space == "RAS" && image.notes.empty()));
  }
  header.scaling = {2, -1};
  header.units = 1;
  auto const scaled = io::read_image(folder.write("c.nii", header.bytes() + data));
  CHECK(values_of(scaled).back() == 221);
  CHECK(scaled.grid.origin[0] == 5000);
}

TEST_CASE("Affines that disagree are settled by the stated spacing", "[io][images]") {
  Scratch const folder;
  auto const read = [&](std::vector<double> const& qform, double sform_step,
                        io::NiftiAffine affine = {}) {
    NiftiOne const header{{2, 3, 2},
                          {1, 2, 2, 2},
                          qform,
                          {sform_step, 0, 0, 9, 0, sform_step, 0, 0, 0, 0, sform_step, 0}};
    auto const image = io::read_image(
        folder.write("a.nii", header.bytes() + bytes_of<std::int16_t>(twelve)), affine);
    CHECK(image.notes.size() == (image.affines_disagree ? 1 : 0));
    return detail::text(image.affine, " ", image.grid.steps[0][0],
                        image.affines_disagree ? " !" : "");
  };
  CHECK(read({0, 0, 0, 9, 0, 0}, 2) == "sform 2");
  CHECK(read({0, 0, 0, 0, 0, 0}, 2) == "sform 2 !");
  CHECK(read({0, 0, 0, 9, 0, 0}, 1) == "qform 2 !");
  CHECK(read({0, 0, 0, 9, 0, 0}, 0) == "qform 2 !");
  CHECK(read({0, 0, 0, 9, 0, 0}, 1, io::NiftiAffine::sform) == "sform 1 !");
  CHECK(read({}, 1) == "sform scaled by pixdim 2 !");
  CHECK(read({}, 3) == "sform 3 !");
}

TEST_CASE("NRRD files read alike however they are stored", "[io][images]") {
  Scratch const folder;
  std::string const data = bytes_of<std::int16_t>(twelve);
  auto const with = [&](char const* from, char const* to) {
    return replaced(small_nrrd, from, to);
  };
  folder.write("d a.raw", "title\nxyz" + data);
  for (auto const& content :
       {small_nrrd + "\n" + data, replaced(small_nrrd + "\n", "\n", "\r\n") + data,
        with("raw", "gz") + "byte skip: 2\n\n" + gzipped("ab" + data),
        with("little", "big") + "\n" + bytes_of<std::int16_t>(twelve, true),
        with("short", "Unsigned Long Long") + "\n" + bytes_of<std::uint64_t>(twelve),
        with("raw", "ASCII") + "\n0 1 2 3\n4 5 6 7\t8 9 1e1 111\n",
        "\xEF\xBB\xBF" + small_nrrd + "data file: d a.raw\nline skip: 1\nbyteskip: 3",
        small_nrrd + "datafile: d a.raw\nbyte skip: -1\n"}) {
    CAPTURE(content);
    auto const image = io::read_image(folder.write("a.nrrd", content));
    CHECK(values_of(image) == twelve);
    CHECK(distance(image.grid, {{5, 6, 7}, {{{0, 2, 0}, {-1, 0, 0}, {0, 0, 3}}}}) == 0);
    CHECK((image.space == "LPS" && image.notes.empty()));
  }
  auto const series = io::read_image(folder.write("b.nrrd",
                                                  "NRRD0004\ntype: uchar\ndimension: 3\nsizes: 2 3 "
                                                  "2\nkinds: time space space\nspacings: 0.5 2 4\n"
                                                  "units: \"s\" \"cm\" \"mm\"\nencoding: raw\n\n" +
                                                      bytes_of<std::uint8_t>(twelve)));
  CHECK((series.dimensions == 2 && series.frames == 2 && series.frame_interval_ms == 500));
  CHECK(values_of(series) == std::vector<double>{0, 2, 4, 6, 8, 10, 1, 3, 5, 7, 9, 111});
  CHECK(distance(series.grid, aligned_grid({20, 4, 1})) == 0);
}

TEST_CASE("Damaged images are refused with the cause", "[io][images]") {
  Scratch const folder;
  std::string const data = bytes_of<std::int16_t>(twelve);
  auto const refused = [&](std::string const& content, std::string const& message) {
    CHECK_THROWS_WITH(io::read_image(folder.write("bad", content)), Says("bad:") && Says(message));
  };
  auto const nrrd = [&](char const* from, char const* to) {
    return replaced(small_nrrd, from, to) + "\n" + data;
  };
  std::string const good = NiftiOne{{2, 3, 2}}.bytes() + data;
  refused(NiftiOne{{30000, 30000, 30000}}.bytes() + data, "more data than the file holds");
  refused(gzipped(NiftiOne{{30000, 30000, 30000}}.bytes() + data), "more data than the file holds");
  refused(gzipped(NiftiOne{{2, 3, 3}}.bytes() + data), "promises 18 voxels, but the file holds 12");
  refused(NiftiOne{{2, 3, 2}, {1, 1, 0, 1}}.bytes() + data, "pixdim[2] is 0");
  refused(NiftiOne{{2, -3, 2}}.bytes() + data, "axis 1 has size -3");
  refused(NiftiOne{{2, 3, 1, 1, 2}}.bytes() + data, "only scalars");
  refused("solid cube", "not a NIfTI or NRRD file");
  std::string wrong_sum = gzipped(good);
  wrong_sum[wrong_sum.size() - 6] ^= 1;
  refused(wrong_sum, "damaged");
  refused(nrrd("2 3 2", "2000000 3000000 2000000"), "more data than the file holds");
  refused(nrrd("2 3 2", "2 3"), ":5: 'sizes' has 2 entries");
  refused(nrrd("(0,0,3)", "(0,0,0)"), "spacing along axis 2");
  refused(nrrd("\n", "\r"), "CR alone");
  refused(nrrd("raw", "bzip2"), "save the image as");
  refused(nrrd("endian: little\n", ""), "no field 'endian'");
  refused(small_nrrd + "data file: gone.raw\n", "not there");
  for (auto const& whole : {good, gzipped(good), nrrd("raw", "raw")}) {
    for (std::size_t size = 0; size < whole.size(); ++size) {
      CHECK_THROWS_AS(io::read_image(folder.write("cut", whole.substr(0, size))), InputError);
    }
  }
}

TEST_CASE("kordis-measure follows a ventricle through a beat", "[drivers][measure]") {
  Shell const shell;
  shell.write("cine.nii", cube_image(48, 1.6, {ventricle(22), ventricle(25), ventricle(18)}));
  int const ranks = GENERATE(1, +most_ranks);
  auto const summary = shell.succeed("kordis-measure cine.nii --cavity 1 --wall 2 -o v.csv", ranks);
  CHECK(summary["ejection_fraction_percent"].number() ==
        Near(100 - 100 * std::pow(18.0 / 25, 3), 1));
  CHECK(summary["myocardial_mass_g"].number() == Approx(1.05 * 19 * 4 * pi / 3).epsilon(0.004));
  CHECK((summary["end_diastolic_frame"] == 1 && summary["end_systolic_frame"] == 2));
  auto const& cavity = summary["regions"][2];
  CHECK((cavity["label"] == 1 && cavity["touches_edge"] == false));
  CHECK(cavity["time_ms"].number() == Approx(40));
  CHECK(cavity["area_mm2"].number() == Approx(2500 * pi).epsilon(0.01));
  CHECK(cavity["inertia_mm5"][1][1].number() ==
        Approx(250 * cavity["volume_mm3"].number()).epsilon(0.002));
  CHECK_THAT(content_of(shell / "v.csv"),
             Says("frame,time_ms,label,voxels,volume_mm3,area_mm2,centroid_x_mm,") &&
                 Says("," + cavity["volume_mm3"].dump() + ","));

  shell.write("=a,b.nii", cube_image(48, 1.6, {ventricle(25)}));
  shell.write("es.nii", cube_image(48, 1.6, {ventricle(18)}));
  auto const files = shell.succeed("kordis-measure =a,b.nii es.nii --cavity 1 -o v.csv");
  CHECK(files["ejection_fraction_percent"].number() ==
        Approx(summary["ejection_fraction_percent"].number()));
  CHECK_THAT(content_of(shell / "v.csv"), Says("\n\"'=a,b.nii\",0,1,"));
  auto const stepped = shell.succeed("kordis-measure =a,b.nii --iso 0.5 --above")["regions"][0];
  CHECK(stepped["area_mm2"].number() ==
        Approx(4 * pi * std::pow(std::cbrt(34625), 2)).epsilon(0.01));
}

TEST_CASE("kordis-measure finds curves, and ranks change nothing", "[drivers][measure]") {
  Shell const shell;
  shell.write("a.nii", cube_image(70, 0.4, {[](Vec const& p) {
                                    return norm(p - Vec{-7, 0, 0}) - 15;
                                  }}));
  shell.write("b.nii", cube_image(70, 0.4, {[](Vec const& p) {
                                    return norm(p - Vec{7, 0, 0}) - 13;
                                  }}));
  shell.write("z.nii", cube_image(70, 0.4, {[](Vec const& p) { return p.z; }}));
  shell.write("halves.nii", cube_image(40, 0.7, {[](Vec const& p) {
                                         return norm(p) > 12 ? 0 : (p.x + 2 * p.z > 0 ? 1 : 2);
                                       }}));
  auto const first = [&](std::string const& arguments, char const* key) {
    double const alone = shell.succeed("kordis-measure " + arguments)["regions"][0][key].number();
    CHECK(shell.succeed("kordis-measure " + arguments, most_ranks)["regions"][0][key].number() ==
          Approx(alone).epsilon(1e-9));
    return alone;
  };
  CHECK(first("a.nii --iso 0 --genus 2 --meet b.nii --cut z.nii --cut-iso 6 --cut-above",
              "curve_length_mm") == Approx(8 * pi).epsilon(0.005));
  CHECK(first("halves.nii --meet-label 2", "curve_length_mm") == Approx(24 * pi).epsilon(0.05));
  CHECK(first("z.nii --iso 3 --periodic x,z", "area_mm2") == Approx(2 * 28 * 28));
}

TEST_CASE("kordis-measure explains bad input", "[drivers][measure]") {
  Shell const shell;
  shell.write("v.nii", cube_image(8, 8, {ventricle(18)}));
  shell.write("f.nii", cube_image(9, 1, {[](Vec const& p) { return norm(p); }}));
  shell.write("nan.nii", cube_image(9, 1, {[](Vec const& p) { return norm(p) == 0 ? NAN : 1; }}));
  shell.fail("kordis-measure v.nii --label 5 -o out.json", 2,
             "v.nii: there is no label 5; the labels are 0, 1, 2", most_ranks);
  CHECK_FALSE(fs::exists(shell / "out.json"));
  shell.fail("kordis-measure nan.nii --iso 0", 2, "voxel (4, 4, 4) is NaN");
  shell.fail("kordis-measure f.nii", 2, "give an iso-value");
  shell.fail("kordis-measure f.nii --iso -1", 2, "no voxel is below -1");
  shell.fail("kordis-measure v.nii --iso 1 --label 1", 2, "not both");
  shell.fail("kordis-measure v.nii --genus 9", 2, "from 1 to 7");
  shell.fail("kordis-measure v.nii --meet f.nii --meet-iso 2", 2, "resample");
}

TEST_CASE("kordis-potential solves on shapes and on a wall", "[drivers][potential]") {
  Shell const shell;
  CHECK(shell
            .succeed("kordis-potential --shape disk --exterior --value 1 --gradient 0 -1 0")
                ["largest_error"]
            .number() < 0.003);
  CHECK(shell.succeed("kordis-potential --shape ball --solver gmres")["largest_error"].number() <
        0.02);

  shell.write("v.nii", cube_image(30, 2.4, {ventricle(18)}));
  auto const wall = shell.succeed(
      "kordis-potential v.nii --label 2 --touching 1=0 --value 1 --probe 8 -16 16 --probe 0 0 0 "
      "--stride 2 -o u.vti",
      GENERATE(1, +most_ranks));
  CHECK(wall["probes"][0]["potential"].number() ==
        Near((1 / 18.0 - 1 / 24.0) / (1 / 18.0 - 1 / std::cbrt(24832)), 0.02));
  CHECK(wall["probes"][1]["potential"].is_null());
  pugi::xml_document file;
  REQUIRE(file.load_string(content_of(shell / "u.vti").c_str()));
  auto const image = file.child("VTKFile").child("ImageData");
  CHECK(image.attribute("WholeExtent").value() == std::string("0 13 0 13 0 13"));
  CHECK(image.attribute("Spacing").as_double() == Approx(4.8));
  CHECK(image.attribute("Origin").as_double() == Approx(-13.5 * 2.4));

  shell.fail("kordis-potential v.nii", 2, "there are 2 labels");
  shell.fail("kordis-potential v.nii --label 1 --touching 0=1", 2, "does not touch label 0");
  shell.fail("kordis-potential --shape ring --max-iterations 1", 1, "did not converge");
  shell.fail("kordis-potential --shape ball --spacing 1e-5", 2, "larger spacing");
}

TEST_CASE("Images from real tools have the volumes of their voxels", "[data][measure]") {
  struct Sample {
    std::string file;
    double voxel_mm3;
    std::vector<double> counts;
    bool touches_edge;
  };
  std::vector<double> const chest{8487, 1216, 2712, 3259, 34450, 33700, 154589};
  std::vector<Sample> samples{
      {"nifti/ball.nii.gz", 1, {14328}, true},
      {"nrrd/ball_gz.nrrd", 1, {14328}, true},
      {"nifti/bivme_sax_labels.nii.gz", 1, {18792, 31752, 37341, 17820}, true},
      {"nifti/totalseg_header_extension.nii.gz", 27, {38631}, true},
      {"nifti/totalseg_heart_mask.nii.gz", 3.375, {198176}, false},
      {"nrrd/slicer_Segmentation.seg.nrrd", 92.8345, chest, true},
      {"nrrd/slicer_SegmentationOverlapping.seg.nrrd", 92.8345, chest, true}};
  samples.back().counts.push_back(19139);
  for (char const* const file :
       {"nifti/lv_float32_qform_only.nii.gz", "nifti/lv_nifti2.nii.gz", "nifti/lv_oblique.nii",
        "nifti/lv_sform_disagrees.nii.gz", "nrrd/lv_detached.nhdr", "nrrd/lv_gzip.nrrd",
        "nrrd/lv_raw_bigendian.nrrd"}) {
    samples.push_back({file, 0.5, {5000, 6428}, false});
  }
  Shell const shell;
  for (auto const& sample : samples) {
    CAPTURE(sample.file);
    auto const summary = shell.succeed("kordis-measure --space ras " +
                                       Shell::quoted(reference_data("formats/" + sample.file)));
    auto const& regions = summary["regions"];
    REQUIRE(regions.size() == sample.counts.size());
    for (std::size_t k = 0; k < regions.size(); ++k) {
      CHECK(regions[k]["volume_mm3"].number() ==
            Approx(sample.counts[k] * sample.voxel_mm3).epsilon(3e-6));
    }
    CHECK(regions[0]["touches_edge"] == sample.touches_edge);
    bool const disagrees = sample.file.find("disagrees") != std::string::npos;
    CHECK(summary["images"][0]["affines_disagree"] == disagrees);
    if (disagrees) CHECK_THAT(content_of(shell / "err.txt"), Says("the qform was used"));
    // From nibabel's affine.
    if (sample.voxel_mm3 == 0.5 && !disagrees)
      CHECK(regions[0]["centroid_mm"][0].number() == Near(29.0748, 2e-4));
  }
}
