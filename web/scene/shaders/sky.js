// The sky, as one triangle behind everything.

import { AIR } from "./light.js";

export const SKY_VERTEX = /* glsl */ `
uniform vec3 viewForward, viewRight, viewUp;
out vec3 sight;

void main() {
  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
  sight = viewForward + viewRight * corner.x + viewUp * corner.y;
  gl_Position = vec4(corner, 1.0, 1.0);
}
`;

export const SKY_FRAGMENT = /* glsl */ `${AIR}
uniform float cloudCover;
in vec3 sight;

float billows(vec2 p) {
  const mat2 finer = mat2(1.7, 1.2, -1.2, 1.7);
  vec2 q = finer * p;
  float sum = 0.54 * noise(p) + 0.27 * noise(q);
  q = finer * q;
#ifdef FINE
  return sum + 0.11 * noise(q) + 0.055 * noise(finer * q) + 0.025 * noise(finer * finer * q);
#else
  return sum + 0.03 + 0.13 * noise(q);
#endif
}

void main() {
  vec3 ray = normalize(sight);
  float sunward = max(dot(ray, toSun), 0.0);
  vec3 light = skyColor(ray) + sunLight * (0.5 * pow(sunward, 180.0) + 8.0 * smoothstep(0.9992, 0.9996, sunward));

  vec2 place = 2.3 * ray.xy / (max(ray.z, 0.0) + 0.22) + time * vec2(0.014, 0.005);
  float density = billows(place);
  float edge = 0.8 - 0.52 * cloudCover;
  float cloud = smoothstep(edge, edge + 0.09, density) * smoothstep(0.0, 0.14, ray.z);
  float shade = smoothstep(edge, edge + 0.3, billows(place * 1.025 + 0.1 * toSun.xy));
  vec3 cloudLight = skyLight * 1.35 + sunLight * mix(0.8, 0.13, shade);
  pixel = develop(mix(light, cloudLight, cloud * 0.95));
}
`;
