#include "kordis/study/detail/instances.hpp"

namespace kordis {

template TunedConductivities detail::tune_in_pieces(detail::DefaultExec const&, Communicator const&,
                                                    detail::TetSource const&, NamedModel<> const&,
                                                    CellOptions const&, Point const&,
                                                    TuningOptions const&);
template TunedConductivities tune_velocities(detail::DefaultExec const&, Communicator const&,
                                             TissueBox const&, NamedModel<> const&,
                                             CellOptions const&, Point const&,
                                             TuningOptions const&);

}  // namespace kordis
