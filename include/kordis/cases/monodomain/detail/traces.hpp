#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "kordis/cases/monodomain/detail/monodomain_case.hpp"
#include "kordis/io/detail/csv.hpp"
#include "kordis/io/detail/output_file.hpp"
#include "kordis/pictures/detail/plot.hpp"

namespace kordis::detail {

/// Named columns of samples over time.
class Traces {
 public:
  explicit Traces(std::vector<std::string> names = {})
      : names_(std::move(names)), columns_(names_.size()) {}

  void add(double time_ms, std::vector<double> const& row) {
    times_ms_.push_back(time_ms);
    for (std::size_t k = 0; k < row.size(); ++k) columns_[k].push_back(row[k]);
  }
  bool reaches(double time_ms) const { return !times_ms_.empty() && times_ms_.back() >= time_ms; }

  cases::Summary save() const {
    return {{"time_ms", times_ms_}, {"names", names_}, {"columns", columns_}};
  }

  /// A column that was not saved is empty until now.
  void load(cases::Summary const& saved) {
    saved.at("time_ms").get_to(times_ms_);
    auto const names = saved.at("names").get<std::vector<std::string>>();
    for (std::size_t k = 0; k < names_.size(); ++k) {
      columns_[k].assign(times_ms_.size(), std::nan(""));
      std::size_t const old = std::find(names.begin(), names.end(), names_[k]) - names.begin();
      for (std::size_t i = 0; i < times_ms_.size() && old < names.size(); ++i) {
        if (auto const& value = saved.at("columns").at(old).at(i); !value.is_null())
          value.get_to(columns_[k][i]);
      }
    }
  }

  /// The plot has the first twelve columns.
  void write(Path const& csv, Path const& png, std::string const& unit = "",
             std::size_t plot_columns = 1) const {
    if (names_.empty()) return;
    OutputFile out(csv);
    out << "time_ms";
    for (auto const& name : names_) out << ',' << csv_text(name);
    out << '\n';
    for (std::size_t i = 0; i < times_ms_.size(); ++i) {
      std::vector<double> row{times_ms_[i]};
      for (auto const& column : columns_) row.push_back(column[i]);
      write_csv_numbers(out, row);
    }
    out.commit();
    std::vector<Panel> panels;
    for (std::size_t k = 0; k < std::min<std::size_t>(names_.size(), 12); ++k)
      panels.push_back({names_[k] + unit, times_ms_, columns_[k]});
    write_plot(png, panels, "time (ms)", plot_columns);
  }

 private:
  std::vector<std::string> names_;
  std::vector<double> times_ms_;
  std::vector<std::vector<double>> columns_;
};

/// The columns of an ECG: the twelve leads if the standard electrodes are there, then all
/// electrodes.
class EcgLeads {
 public:
  EcgLeads(std::vector<MonodomainCase::Place> const& electrodes, cases::Reporter const& reporter) {
    std::vector<std::string> missing;
    for (char const* name : {"RA", "LA", "LL", "V1", "V2", "V3", "V4", "V5", "V6"}) {
      auto const found = std::find_if(electrodes.begin(), electrodes.end(), [&](auto const& one) {
        return lowercase(one.name) == lowercase(name);
      });
      if (found == electrodes.end()) {
        missing.emplace_back(name);
      } else {
        standard_.push_back(found - electrodes.begin());
      }
    }
    if (!missing.empty() && missing.size() <= 3)
      reporter.warning("the twelve leads also need the electrodes " + join(missing));
    if (has_twelve()) names_.assign(twelve_lead_names.begin(), twelve_lead_names.end());
    for (auto const& one : electrodes) names_.push_back("phi_" + one.name);
  }

  bool has_twelve() const { return standard_.size() == 9; }
  std::vector<std::string> const& names() const { return names_; }

  std::vector<double> row(std::vector<double> potentials) const {
    if (!has_twelve()) return potentials;
    std::array<double, 9> standard{};
    for (std::size_t k = 0; k < standard.size(); ++k) standard[k] = potentials[standard_[k]];
    auto const leads = twelve_leads(standard);
    potentials.insert(potentials.begin(), leads.begin(), leads.end());
    return potentials;
  }

 private:
  std::vector<std::size_t> standard_;
  std::vector<std::string> names_;
};

}  // namespace kordis::detail
