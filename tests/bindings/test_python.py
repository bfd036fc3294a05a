import gc
import importlib.util
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import kordis
import numpy as np
import pytest
import tomli_w

EXAMPLES = Path(__file__).resolve().parents[2] / "examples/python"
SLAB = {
    "mesh": {"box_mm": [6, 2, 1], "spacing_mm": 0.25},
    "solver": {"end_ms": 16, "adaptive": True},
    "stimulus": {"box_mm": np.array([[0, 0, 0], [1.5, 2, 1]])},
    "probes": {"far": (6, 0, 0)},
}
pytestmark = pytest.mark.filterwarnings("ignore::kordis.KordisWarning")


def driver(name, *arguments):
    command = [Path(os.environ["KORDIS_BIN"]) / name, *arguments, "--quiet"]
    subprocess.run(command, check=True)


def python(*arguments, before=()):
    done = subprocess.run([*before, sys.executable, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_ten_lines_give_the_drivers_results(tmp_path):
    mesh = Path(os.environ.get("KORDIS_TEST_DATA", "")) / "hearts/geo2_55k.msh"
    if not mesh.exists():
        mesh = tmp_path / "heart.msh"
        kordis.write_mesh(mesh, kordis.make_mesh("biventricle", 3))
    driver("kordis-fibers", mesh, "-o", tmp_path / "fibers.vtu", "--solver", "pcg")
    written = kordis.read_mesh(tmp_path / "fibers.vtu")
    fiber = kordis.fibers(kordis.read_mesh(mesh)).fiber
    np.testing.assert_allclose(fiber, written.cell_data["fiber"], atol=1e-6, equal_nan=False)
    case = {
        "mesh": {"file": "fibers.vtu"},
        "tissue": {"sigma_S_per_m": [2.0, 1.0]},
        "solver": {"end_ms": 200, "adaptive": True},
        "stimulus": {"apicobasal": [0, 0.1]},
    }
    (tmp_path / "case.toml").write_text(tomli_w.dumps(case))
    driver("kordis-monodomain", tmp_path / "case.toml", "-o", tmp_path / "out")
    last_ms = json.loads((tmp_path / "out/summary.json").read_text())["last_activation_ms"]
    assert last_ms > 50
    assert f"at {last_ms:.1f} ms" in python(EXAMPLES / "ten_lines.py", mesh)


def test_the_fit_finds_the_velocities():
    assert "fibers 0.62 mm/ms, and across them 0.27" in python(EXAMPLES / "fit_velocities.py")


def test_the_mechanics_example_develops_tension():
    assert 30 < float(python(EXAMPLES / "mechanics.py").split()[-2]) < 80


def test_a_run_in_steps_equals_a_whole_one():
    whole = kordis.monodomain(SLAB)
    run = kordis.Run(SLAB)
    far = []
    while run.advance(1):
        far.append(run.read()[np.flatnonzero((whole.mesh.points == [6, 0, 0]).all(axis=1))[0]])
    assert run.time_ms == pytest.approx(16)
    assert run.read("Cai").min() > 0
    np.testing.assert_allclose(far, whole.probes["far"][2:-1:2], atol=1e-9, equal_nan=False)
    stepped = run.finish()
    np.testing.assert_allclose(stepped.activation_ms, whole.activation_ms, 0, equal_nan=False)
    with pytest.raises(kordis.InputError, match="over"):
        run.read()


def test_cells_work_in_place_and_agree_with_a_population():
    cells = kordis.Cells("tp06-epi", 2, 0.01, scale={"IKr": 0.5})
    voltage = cells.voltage
    cells.advance(1000)
    cells.advance(100, [52, 0])
    trace = []
    for _ in range(400):
        trace.append(voltage[0])
        cells.advance(100)
    paced = kordis.pace("tp06-epi", scale={"IKr": [0.5, 1]})
    level = 0.9 * paced["rest_mV"][0] + 0.1 * paced["peak_mV"][0]
    assert np.sum(np.array(trace) > level) == pytest.approx(paced["apd90_ms"][0], abs=1.5)
    assert paced["apd90_ms"][0] > paced["apd90_ms"][1] + 10
    voltage[1] = -30
    cells.advance(200)
    del cells
    gc.collect()
    assert voltage[1] > 10


def test_eikonal_times_and_lead_weights_of_a_plane_wave():
    slab = kordis.make_slab([8, 4, 2], 1)
    slab.cell_data["fiber"] = np.tile(np.float32([1, 0, 0]), (len(slab.elements), 1))
    starts = np.asfortranarray(np.where(slab.points[:, :2] == 0, 0, np.nan))
    times = kordis.Eikonal(slab, 0.5, 0.25).solve(starts)
    np.testing.assert_allclose(times, slab.points[:, :2] / [0.5, 0.25], atol=1e-9)

    # In a long bar the current between its ends is uniform.
    bar = kordis.make_slab([60, 4, 2], 1)
    slab.points += [26, 0, 0]
    fields = kordis.lead_fields(bar, [[0, 2, 1], [60, 2, 1]], slab, 0.2)
    behind, ahead = (slab.points[:, 0] < 30) @ kordis.lead_weights(slab, fields, 0.1, 0.03)
    assert ahead - behind == pytest.approx(0.1 / 0.2, rel=1e-4)
    assert len(kordis.generic_torso([0, 0, -90], [0, 0, 0], [1, 0, 0], 25)[1]) == 10


@pytest.mark.parametrize("order", "CF")
def test_a_ball_is_measured_in_either_order(order):
    x, y, z = np.ix_(np.arange(50) * 0.5, np.arange(60) * 0.5, np.arange(32))
    radius = np.asarray(np.sqrt((x - 12) ** 2 + (y - 13) ** 2 + (z - 15) ** 2), order=order)
    spacing = [0.5, 0.5, 1]
    for ball in kordis.measure(radius, spacing, below=10), kordis.measure(radius < 10, spacing):
        assert ball.area_mm2 == pytest.approx(400 * np.pi, rel=0.02)
        assert ball.centroid_mm == pytest.approx([12, 13, 15], abs=1e-6)


def test_an_atrium_keeps_three_corners():
    atrium = kordis.fibers(kordis.make_mesh("atrium", 2.5), rule="piersanti", mv=1)
    assert atrium.mesh.elements.shape == atrium.fiber.shape
    assert set(atrium.mesh.cell_data["bundle"]) == {1, 2, 3, 4}


TET = np.vstack([np.zeros(3), np.eye(3)])


def fibers_of(points=TET, elements=((0, 1, 2, 3),), **more):
    return kordis.fibers(kordis.Mesh(points, elements, **more))


@pytest.mark.parametrize(
    ("words", "call"),
    [
        (r"shape \(n, 3\), not \(3, 4\)", lambda: fibers_of(TET.T)),
        (r"points\[1, 0\] is nan", lambda: fibers_of(np.where(TET == 1, np.nan, 0))),
        ("real numbers, not complex", lambda: fibers_of(TET * 1j)),
        ("integers, not float64", lambda: fibers_of(elements=[[0.0, 1, 2, 3]])),
        ("from 0 to 3, but is from 1 to 4", lambda: fibers_of(elements=[[1, 2, 3, 4]])),
        ("no tets", lambda: fibers_of(elements=np.empty((0, 4), int))),
        (r"a must have the shape \(4\)", lambda: fibers_of(point_data={"a": np.ones(3)})),
        ("kordis.Mesh, not str", lambda: kordis.fibers("heart.msh")),
        ("no part 'endo'", lambda: kordis.fibers(kordis.make_slab([2, 2, 2], 1), endo=3)),
        ("finite", lambda: kordis.fibers(kordis.make_slab([2, 2, 2], 1), alpha_epi=np.nan)),
        ("cannot open", lambda: kordis.read_mesh("absent.vtu")),
        (r"^.solver.: unknown key", lambda: kordis.monodomain({**SLAB, "solver": {"end": 1}})),
        ("solver.end_ms", lambda: kordis.monodomain({**SLAB, "solver": {"end_ms": np.nan}})),
        ("mpi4py", lambda: kordis.monodomain(SLAB, comm=0)),
        ("stimulus must have the shape", lambda: kordis.Cells("lr91", 3).advance(1, [1, 2])),
        ("step", lambda: kordis.Cells("lr91", 3, np.nan)),
        ("IKx", lambda: kordis.pace("lr91", scale={"IKx": 1})),
        ("booleans", lambda: kordis.measure(np.ones((3, 3, 3)))),
        ("velocity", lambda: kordis.Eikonal(kordis.make_slab([2, 2, 2], 1), 0, 0)),
    ],
)
def test_bad_input_is_named(words, call):
    with pytest.raises((kordis.InputError, TypeError), match=words):
        call()


def test_doubts_are_warnings_and_failures_are_errors():
    with pytest.warns(kordis.KordisWarning, match="coarse"):
        kordis.monodomain({**SLAB, "mesh": {"box_mm": [6, 2, 1], "spacing_mm": 1}})
    with pytest.raises(kordis.RunError):
        kordis.Cells("lr91", 1).advance(100, 1e9)


@pytest.mark.parametrize(
    "call",
    [
        "kordis.monodomain(case)",
        "kordis.Run(case).advance(1e6)",
        "kordis.eikonal({**case, 'eikonal': {'beat': 'cells'}})",
        "kordis.Cells('lr91', 1000).advance(10**9)",
        "kordis.pace('lr91', beats=10**5)",
    ],
)
def test_ctrl_c_stops_a_long_call(call):
    script = f"""
import kordis, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
case = dict(mesh=dict(box_mm=[9, 3, 3], spacing_mm=0.3), solver=dict(end_ms=1e6),
            stimulus=dict(box_mm=[[0, 0, 0], [2, 3, 3]]))
print(flush=True)
try:
    {call}
except KeyboardInterrupt:
    print("stopped at", kordis.Cells("ms03", 1).voltage)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        time.sleep(0.5)
        child.send_signal(signal.SIGINT)
        try:
            assert b"stopped" in child.communicate(timeout=60)[0]
        finally:
            child.kill()


def test_python_exits_with_objects_alive():
    script = """
import ctypes, kordis
cells = kordis.Cells("lr91", 9)
cycle = [kordis.Run(dict(mesh=dict(box_mm=[3], spacing_mm=0.2), solver=dict(end_ms=9)))]
cycle.append(cycle)
ctypes.pythonapi.Py_IncRef(ctypes.py_object(kordis.Cells("ms03", 2)))
"""
    python("-c", script)


@pytest.mark.skipif(not importlib.util.find_spec("mpi4py"), reason="mpi4py is not installed")
def test_two_ranks_give_the_results_of_one():
    script = """
import kordis, numpy as np
from mpi4py import MPI
mesh = kordis.make_mesh("ventricle", 1, 0.2)
results = []
for comm in None, MPI.COMM_WORLD:
    made = kordis.fibers(mesh, comm=comm, solver="muelu")
    case = dict(mesh=made.mesh, tissue=dict(sigma_S_per_m=[2, 1]), solver=dict(end_ms=20),
                stimulus=dict(apicobasal=[0, 0.3]))
    results.append(kordis.monodomain(case, comm=comm))
if MPI.COMM_WORLD.rank == 0:
    alone, shared = results
    print(shared.summary["ranks"], np.abs(alone.activation_ms - shared.activation_ms).max())
"""
    ranks, difference = python("-c", script, before=["mpiexec", "-n", "2"]).split()
    assert ranks == "2"
    assert float(difference) < 1e-3
