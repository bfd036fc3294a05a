#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/monodomain/detail/domain.hpp"
#include "kordis/io/detail/checkpoint/file.hpp"

namespace kordis::detail {

/// Moves a tissue's state to and from a file whose rows are the whole mesh's cells, so that any
/// ranks can read it. Rank 0 holds a few columns at a time. All calls are collective.
template <class Exec>
class TissueCheckpoint {
  using Table = typename TissueState<Exec>::Table;

 public:
  /// `model_of_cell` has places in `models`, or `no_tissue`. `signature` is given on rank 0.
  TissueCheckpoint(Exec const& exec, CellLayout<Exec> const& layout, cases::Summary signature,
                   std::vector<std::string> models, std::vector<std::int32_t> model_of_cell)
      : exec_(exec),
        comm_(layout.comm),
        signature_(std::move(signature)),
        rows_(all_reduce(comm_, is_root() ? signature_["cells"].template get<std::size_t>() : 0,
                         Reduction::max)),
        ids_(to_host(exec, layout.global_ids)),
        plan_(scatter_plan_of(comm_, ids_, rows_)),
        models_(std::move(models)),
        model_of_cell_(std::move(model_of_cell)) {}

  /// `run` is whatever else the caller needs, on rank 0.
  void write(Path const& path, TissueState<Exec> const& state, double dt_ms,
             cases::Summary const& run) const {
    std::optional<CheckpointWriter> out;
    on_root(comm_, [&] {
      out.emplace(path, cases::Summary{{"steps", state.steps},
                                       {"dt_ms", dt_ms},
                                       {"mesh", signature_},
                                       {"models", models_},
                                       {"cell_columns", state.cells.extent(1)},
                                       {"upstroke_columns", state.upstrokes.extent(1)},
                                       {"run", run}});
    });
    std::vector<double> from_one(model_of_cell_.begin(), model_of_cell_.end());
    for (double& model : from_one) ++model;
    write_columns(out, from_one, 1);
    for (auto const& table : std::array{state.voltage, state.cells, state.upstrokes})
      write_columns(out, to_host(exec_, table), table.extent(1));
    on_root(comm_, [&] { out->commit(); });
  }

  /// Overwrites a fresh `state`, and returns `run` on every rank. A cell that was scar stays fresh.
  cases::Summary read(Path const& path, TissueState<Exec>& state, double dt_ms) const {
    std::optional<CheckpointReader> in;
    std::string header_text;
    on_root(comm_, [&] {
      check_header(in.emplace(path));
      header_text = in->header().dump();
    });
    auto const header = cases::Summary::parse(broadcast(comm_, header_text));
    auto const saved_models = read_columns(in, 1);
    check_collectively(comm_, [&] { check_models(path, header["models"], saved_models); });

    auto const overwrite = [&](Table const& table, std::size_t saved_columns) {
      auto values = to_host(exec_, table);
      // Single precision has more columns than double, for its rounding errors.
      auto saved = read_columns(in, saved_columns);
      saved.resize(values.size());
      for (std::size_t k = 0; k < values.size(); ++k) {
        std::size_t const cell = k % ids_.size();
        if (saved_models[cell] > 0 && model_of_cell_[cell] != no_tissue) values[k] = saved[k];
      }
      copy_across<Kokkos::HostSpace, typename Exec::memory_space>(exec_, values.data(),
                                                                  table.data(), values.size());
    };
    overwrite(state.voltage, 1);
    overwrite(state.cells, header["cell_columns"]);
    std::size_t const columns = header["upstroke_columns"];
    auto const fresh = std::exchange(
        state.upstrokes,
        uninitialized<Table>(exec_, "kordis::cases::upstrokes", ids_.size(), columns));
    Kokkos::deep_copy(exec_, state.upstrokes, std::nan(""));
    copy_rows(exec_, fresh, state.upstrokes);
    overwrite(state.upstrokes, columns);
    auto const steps = header["steps"].template get<std::int64_t>();
    double const saved_dt_ms = header["dt_ms"];
    state.steps = saved_dt_ms == dt_ms
                      ? steps
                      : std::llround(static_cast<double>(steps) * saved_dt_ms / dt_ms);
    return header["run"];
  }

 private:
  bool is_root() const { return comm_.rank() == 0; }
  std::size_t columns_at_once() const {
    return std::max<std::size_t>(1, (std::size_t{1} << 22U) / rows_);
  }

  static std::vector<double> transposed(double const* values, std::size_t rows,
                                        std::size_t columns) {
    std::vector<double> turned(rows * columns);
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t j = 0; j < columns; ++j) turned[j * rows + i] = values[i * columns + j];
    }
    return turned;
  }

  void write_columns(std::optional<CheckpointWriter>& out, std::vector<double> const& values,
                     std::size_t columns) const {
    for (std::size_t first = 0; first < columns; first += columns_at_once()) {
      std::size_t const count = std::min(columns_at_once(), columns - first);
      auto const whole =
          plan_.gather(transposed(values.data() + first * ids_.size(), count, ids_.size()), count);
      on_root(comm_, [&] { out->write(transposed(whole.data(), rows_, count)); });
    }
  }

  std::vector<double> read_columns(std::optional<CheckpointReader>& in, std::size_t columns) const {
    std::vector<double> values;
    for (std::size_t first = 0; first < columns; first += columns_at_once()) {
      std::size_t const count = std::min(columns_at_once(), columns - first);
      std::vector<double> whole;
      on_root(comm_, [&] { whole = transposed(in->read(rows_ * count).data(), count, rows_); });
      auto const mine = transposed(plan_.scatter(whole, count).data(), ids_.size(), count);
      values.insert(values.end(), mine.begin(), mine.end());
    }
    return values;
  }

  void check_header(CheckpointReader const& in) const {
    try {
      auto const& header = in.header();
      if (header.at("mesh") != signature_)
        in.fail("is of another mesh: " + header["mesh"].dump() + ", where this case has " +
                signature_.dump());
      auto const upstrokes = header.at("upstroke_columns").get<std::uint32_t>();
      double const columns = 2.0 + header.at("cell_columns").get<std::uint32_t>() + upstrokes;
      if (columns * static_cast<double>(rows_) != static_cast<double>(in.values_left()) ||
          upstrokes < Upstrokes::kept + 2 || header.at("steps").get<std::int64_t>() < 0 ||
          !(header.at("dt_ms").get<double>() > 0) || !header.contains("run") ||
          header.at("models").get<std::vector<std::string>>().empty()) {
        in.fail("the checkpoint is damaged: its header does not fit its data");
      }
    } catch (nlohmann::json::exception const& error) {
      in.fail(text("the checkpoint is damaged: ", error.what()));
    }
  }

  void check_models(Path const& path, std::vector<std::string> const& saved,
                    std::vector<double> const& from_one) const {
    for (std::size_t cell = 0; cell < ids_.size(); ++cell) {
      if (from_one[cell] == 0 || model_of_cell_[cell] == no_tissue) continue;
      bool const is_known =
          from_one[cell] >= 1 && from_one[cell] <= static_cast<double>(saved.size());
      std::string const before =
          is_known ? saved[static_cast<std::size_t>(from_one[cell]) - 1] : "unknown";
      if (before == models_[model_of_cell_[cell]]) continue;
      throw InputError(text(path.string(), ": is of another cell model: cell ", ids_[cell], " is ",
                            before, " there, and ", models_[model_of_cell_[cell]],
                            " in this case"));
    }
  }

  Exec exec_;
  Communicator comm_;
  cases::Summary signature_;
  std::size_t rows_;
  std::vector<std::int64_t> ids_;
  ScatterPlan plan_;
  std::vector<std::string> models_;
  std::vector<std::int32_t> model_of_cell_;
};

}  // namespace kordis::detail
