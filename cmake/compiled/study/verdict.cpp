#include "kordis/study/rhythm.hpp"

namespace kordis {

using detail::DefaultExec;

template Rhythm detail::trace_plain_record(DefaultExec const&, HaloPlan const&,
                                           PlainRecord<DefaultExec> const&, UsualTrains const&,
                                           double, RhythmOptions const&);
template Rhythm trace_rhythm(DefaultExec const&, CellGraph<DefaultExec> const&,
                             TissueUpstrokes<DefaultExec> const&, detail::UsualTrains const&,
                             double, RhythmOptions const&);
template CellGraph<DefaultExec> cell_graph(DefaultExec const&,
                                           Monodomain<DefaultExec, double> const&);
template CellGraph<DefaultExec> cell_graph(DefaultExec const&,
                                           Monodomain<DefaultExec, float> const&);

}  // namespace kordis
