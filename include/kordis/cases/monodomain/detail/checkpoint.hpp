#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/monodomain/detail/domain.hpp"
#include "kordis/io/detail/checkpoint/file.hpp"
#include "kordis/parallel/detail/global_blocks.hpp"

namespace kordis::detail {

/// A kind of cell, and what its saved numbers mean.
struct SavedModel {
  std::string name;
  std::string layout;
  bool has_dyads;
};

inline SavedModel saved_model(std::string name, ModelInfo const& info) {
  std::vector<double> lattice;
  for (auto const& [parameter, value] : info.parameters) {
    if (parameter.rfind("dyads_", 0) == 0) lattice.push_back(value);
  }
  if (!lattice.empty()) return {std::move(name), join(lattice, " x ") + " dyads", true};
  auto const sum = checksum_of(join(info.state_names));
  return {std::move(name), text(info.state_names.size(), " states (list ", sum, ")"), false};
}

inline void require_same_mesh(CheckpointReader const& in, cases::Summary const& signature) {
  auto const saved = in.header().value("mesh", cases::Summary());
  if (saved != signature)
    in.fail("is of another mesh: " + saved.dump() + ", where this case has " + signature.dump());
}

/// Moves a tissue's state to and from a file whose rows are the whole mesh's cells, so that any
/// ranks can read it. It passes in small blocks. All calls are collective.
template <class Exec>
class TissueCheckpoint {
  using Table = typename TissueState<Exec>::Table;

 public:
  /// `model_of_cell` has places in `models`, or `no_tissue`. `signature` is given on rank 0.
  template <class Real>
  TissueCheckpoint(Exec const& exec, Monodomain<Exec, Real> const& tissue, cases::Summary signature,
                   std::vector<SavedModel> models, std::vector<std::int32_t> model_of_cell)
      : exec_(exec),
        comm_(TissueAccess::layout(tissue).comm),
        signature_(std::move(signature)),
        rows_(all_reduce(comm_, is_root() ? signature_["cells"].template get<std::int64_t>() : 0,
                         Reduction::max)),
        blocks_(exec, comm_, tissue.cell_ids(), rows_,
                Upstrokes::kept + 2 + tissue.saved_columns(exec, StatePart::cells)),
        models_(std::move(models)),
        model_of_cell_(std::move(model_of_cell)) {}

  /// `run` is whatever else the caller needs, on rank 0.
  template <class Real>
  void write(Path const& path, Monodomain<Exec, Real> const& tissue, double dt_ms,
             cases::Summary const& run) const {
    auto const cell_columns = tissue.saved_columns(exec_, StatePart::cells);
    auto const upstroke_columns = tissue.saved_columns(exec_, StatePart::upstrokes);
    auto const voltage_columns = tissue.saved_columns(exec_, StatePart::voltage);
    std::optional<CheckpointWriter> out;
    on_root(comm_, [&] {
      std::vector<std::string> names;
      std::vector<std::string> layouts;
      for (auto const& model : models_) {
        names.push_back(model.name);
        layouts.push_back(model.layout);
      }
      out.emplace(path, cases::Summary{{"steps", tissue.steps()},
                                       {"dt_ms", dt_ms},
                                       {"mesh", signature_},
                                       {"models", names},
                                       {"layouts", layouts},
                                       {"voltage_columns", voltage_columns},
                                       {"cell_columns", cell_columns},
                                       {"upstroke_columns", upstroke_columns},
                                       {"run", run}});
    });
    auto const put = [&](Block const& block, std::vector<double> values) {
      values = blocks_.gather(exec_, block, std::move(values));
      on_root(comm_, [&] { out->write(values); });
    };
    for (auto const& block : blocks_.of(1)) {
      std::vector<double> from_one;
      for (auto const cell : blocks_.cells(block)) from_one.push_back(model_of_cell_[cell] + 1);
      put(block, std::move(from_one));
    }
    for (auto const& [part, columns] : parts(voltage_columns, cell_columns, upstroke_columns)) {
      for (auto const& block : blocks_.of(columns)) {
        auto const cells = to_device(exec_, "kordis::cases::cells", blocks_.cells(block));
        auto const table =
            zeros<Table>(exec_, "kordis::cases::block", length(cells), block.columns);
        tissue.save_block(exec_, part, cells, block.first_column, table);
        put(block, to_host(exec_, table));
      }
    }
    on_root(comm_, [&] { out->commit(); });
  }

  /// Loads a fresh tissue from `in`, which rank 0 has opened. A cell that was scar stays fresh.
  template <class Real>
  void read(Path const& path, CheckpointReader* in, Monodomain<Exec, Real>& tissue,
            double dt_ms) const {
    auto const cell_columns = tissue.saved_columns(exec_, StatePart::cells);
    cases::Summary header;
    on_root(comm_, [&] {
      check_header(*in, cell_columns);
      for (char const* key :
           {"steps", "dt_ms", "models", "layouts", "cell_columns", "upstroke_columns"})
        header[key] = in->header().value(key, cases::Summary());
      header["voltage_columns"] = in->header().value("voltage_columns", 1);
    });
    header = cases::Summary::parse(broadcast(comm_, header.dump()));
    std::vector<std::string> const names = header["models"];
    std::vector<std::string> layouts;
    if (!header["layouts"].is_null()) header["layouts"].get_to(layouts);
    auto const take = [&](Block const& block) {
      std::vector<double> whole;
      on_root(comm_, [&] { whole = in->read(blocks_.size(block)); });
      return blocks_.scatter(exec_, block, whole);
    };
    std::vector<bool> is_loaded(model_of_cell_.size());
    for (auto const& block : blocks_.of(1)) {
      auto const from_one = take(block);
      check_collectively(comm_, [&] {
        auto const cells = blocks_.cells(block);
        for (std::size_t i = 0; i < cells.size(); ++i) {
          // Scar that stays scar is loaded too, or adaptive steps would take it to have changed.
          bool const was_tissue = from_one[i] != 0;
          is_loaded[cells[i]] = was_tissue == (model_of_cell_[cells[i]] != no_tissue);
          if (was_tissue && is_loaded[cells[i]])
            check_model(path, names, layouts, from_one[i], cells[i]);
        }
      });
    }

    auto const steps = header["steps"].template get<std::int64_t>();
    double const saved_dt_ms = header["dt_ms"];
    tissue.begin_load(exec_,
                      saved_dt_ms == dt_ms
                          ? steps
                          : std::llround(static_cast<double>(steps) * saved_dt_ms / dt_ms),
                      header["upstroke_columns"]);
    // Single precision has more columns than double, for rounding errors that are zero at first.
    for (auto const& [part, columns] :
         parts(header["voltage_columns"], header["cell_columns"], header["upstroke_columns"])) {
      for (auto const& block : blocks_.of(columns)) {
        auto cells = blocks_.cells(block);
        for (auto& cell : cells) cell = is_loaded[cell] ? cell : -1;
        auto const values = to_device(exec_, "kordis::cases::block", take(block));
        tissue.load_block(exec_, part, to_device(exec_, "kordis::cases::cells", cells),
                          block.first_column,
                          Table(device_pointer<Exec>(values), cells.size(), block.columns));
        exec_.fence();
      }
    }
  }

 private:
  using Block = typename GlobalBlocks<Exec>::Block;

  bool is_root() const { return comm_.rank() == 0; }

  static std::vector<std::pair<StatePart, std::int64_t>> parts(std::int64_t voltage_columns,
                                                               std::int64_t cell_columns,
                                                               std::int64_t upstroke_columns) {
    return {{StatePart::voltage, voltage_columns},
            {StatePart::cells, cell_columns},
            {StatePart::upstrokes, upstroke_columns}};
  }

  void check_header(CheckpointReader const& in, std::int64_t cell_columns) const {
    require_same_mesh(in, signature_);
    try {
      auto const& header = in.header();
      auto const models = header.at("models").get<std::vector<std::string>>();
      auto const upstrokes = header.at("upstroke_columns").get<std::uint32_t>();
      int const voltages = header.value("voltage_columns", 1);  // version 1 has one
      double const columns =
          1.0 + voltages + header.at("cell_columns").get<std::uint32_t>() + upstrokes;
      if (columns * static_cast<double>(rows_) != static_cast<double>(in.values_left()) ||
          voltages < 1 || voltages > 2 || upstrokes < Upstrokes::kept + 2 ||
          header.at("steps").get<std::int64_t>() < 0 || !(header.at("dt_ms").get<double>() > 0) ||
          !header.contains("run") || models.empty() ||
          header.value("layouts", models).size() != models.size()) {
        in.fail("the checkpoint is damaged: its header does not fit its data");
      }
      // Without layouts, only the width tells lattices apart.
      bool const has_dyads = std::any_of(models_.begin(), models_.end(),
                                         [](auto const& model) { return model.has_dyads; });
      if (has_dyads && !header.contains("layouts") && header["cell_columns"] != cell_columns) {
        in.fail(text("is of another cell model or lattice of dyads: its cells have ",
                     header["cell_columns"], " numbers, and this case's ", cell_columns));
      }
    } catch (nlohmann::json::exception const& error) {
      in.fail(text("the checkpoint is damaged: ", error.what()));
    }
  }

  void check_model(Path const& path, std::vector<std::string> const& names,
                   std::vector<std::string> const& layouts, double from_one,
                   std::int32_t cell) const {
    bool const is_known = from_one >= 1 && from_one <= static_cast<double>(names.size());
    std::size_t const saved = is_known ? static_cast<std::size_t>(from_one) - 1 : 0;
    auto const& now = models_[model_of_cell_[cell]];
    if (!is_known || names[saved] != now.name) {
      throw InputError(text(path.string(), ": is of another cell model: cell ",
                            blocks_.id(exec_, cell), " is ", is_known ? names[saved] : "unknown",
                            " there, and ", now.name, " in this case"));
    }
    if (layouts.empty() || layouts[saved] == now.layout) return;
    throw InputError(text(path.string(), ": its cells are laid out otherwise: ", now.name, " has ",
                          layouts[saved], " there, and ", now.layout, " in this case"));
  }

  Exec exec_;
  Communicator comm_;
  cases::Summary signature_;
  std::int64_t rows_;
  GlobalBlocks<Exec> blocks_;
  std::vector<SavedModel> models_;
  std::vector<std::int32_t> model_of_cell_;
};

}  // namespace kordis::detail
