#pragma once

namespace kordis::detail {

/// A page up to its data, which a call of `show` follows.
inline constexpr char const* movie_page = R"page(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><title>Membrane voltage</title>
<style>
body { margin: 0; height: 100vh; display: flex; flex-direction: column; font: 16px sans-serif }
canvas { flex: 1; min-height: 0; width: 100%; cursor: grab; touch-action: none }
footer { display: flex; gap: 12px; align-items: center; padding: 10px }
#frame { flex: 1 } #time { width: 7em } #key { width: 180px; height: 14px }
</style>
<canvas title="Drag to turn, and scroll to zoom"></canvas>
<footer><button>Pause</button><input id="frame" type="range" value="0" aria-label="Frame">
<span id="time">Loading</span>-100<span id="key"></span>50 mV</footer>
<script>
async function bytesOf(base64) {
  const packed = await fetch("data:;base64," + base64);
  return new Response(packed.body.pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
}
async function show(times, packed) {
  const [points, faces, lines, colours, frames] = await Promise.all(packed.map(bytesOf));
  const [canvas, button, slider, clock, key] =
    ["canvas", "button", "#frame", "#time", "#key"].map(name => document.querySelector(name));
  const gl = canvas.getContext("webgl2");
  if (!gl) return clock.textContent = "No WebGL 2";
  const program = gl.createProgram();
  for (const [kind, source] of [[gl.VERTEX_SHADER, `
      in vec3 point; in float level; uniform mat3 turn; uniform vec2 zoom;
      out vec3 place; out float shade; out float scar;
      void main() {
        place = turn * point; shade = level; scar = float(level == 0.0);
        gl_Position = vec4(place.xy * zoom, -0.9 * place.z, 1);
      }`], [gl.FRAGMENT_SHADER, `
      precision highp float; in vec3 place; in float shade; in float scar;
      uniform sampler2D colours; out vec4 pixel;
      void main() {
        vec3 normal = cross(dFdx(place), dFdy(place));
        float light = length(normal) > 0.0 ? 0.55 + 0.45 * abs(normalize(normal).z) : 1.0;
        float index = scar > 0.5 ? 0.0 : max(shade / (1.0 - scar), 1.0);
        pixel = vec4(light * texture(colours, vec2((index + 0.5) / 256.0, 0.5)).rgb, 1);
      }`]]) {
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, "#version 300 es\n" + source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  gl.enable(gl.DEPTH_TEST);
  const table = new Uint8Array(colours);
  gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGB, 256, 1, 0, gl.RGB, gl.UNSIGNED_BYTE, table);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
  key.style.background = `linear-gradient(to right, ${Array.from({length: 51},
    (_, k) => `rgb(${table.subarray(15 * k + 3, 15 * k + 6)})`)})`;
  for (const [name, size, type] of [["point", 3, gl.FLOAT], ["level", 1, gl.UNSIGNED_BYTE]]) {
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, points, gl.STATIC_DRAW);
    gl.enableVertexAttribArray(gl.getAttribLocation(program, name));
    gl.vertexAttribPointer(gl.getAttribLocation(program, name), size, type, false, 0, 0);
  }
  const parts = [[gl.TRIANGLES, faces], [gl.LINES, lines]].map(([mode, corners]) => {
    const buffer = gl.createBuffer();
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, buffer);
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, corners, gl.STATIC_DRAW);
    return [mode, buffer, corners.byteLength / 4];
  });
  const count = points.byteLength / 12;
  let turn = new DOMMatrix(), zoom = 0.95, plays = true;
  function draw() {
    const width = canvas.width = canvas.clientWidth, height = canvas.height = canvas.clientHeight;
    gl.viewport(0, 0, width, height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.bufferData(gl.ARRAY_BUFFER, new Uint8Array(frames, slider.value * count, count), gl.STREAM_DRAW);
    gl.uniformMatrix3fv(gl.getUniformLocation(program, "turn"), false,
      turn.toFloat32Array().filter((_, k) => k % 4 < 3 && k < 12));
    const side = zoom * Math.min(width, height);
    gl.uniform2f(gl.getUniformLocation(program, "zoom"), side / width, side / height);
    for (const [mode, buffer, corners] of parts) {
      gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, buffer);
      gl.drawElements(mode, corners, gl.UNSIGNED_INT, 0);
    }
    clock.textContent = `${+times[slider.value].toFixed(2)} ms`;
  }
  slider.max = times.length - 1;
  slider.oninput = window.onresize = draw;
  button.onclick = () => button.textContent = (plays = !plays) ? "Pause" : "Play";
  canvas.onwheel = event => { zoom *= Math.exp(-event.deltaY / 1000); draw(); };
  canvas.onpointermove = ({buttons, movementX: x, movementY: y}) => {
    if (!buttons) return;
    turn = new DOMMatrix().rotateAxisAngle(y, x, 0, Math.hypot(x, y) / 2).multiply(turn);
    draw();
  };
  draw();
  setInterval(() => {
    if (!plays) return;
    slider.value = (+slider.value + 1) % times.length;
    draw();
  }, 50);
}
)page";

}  // namespace kordis::detail
