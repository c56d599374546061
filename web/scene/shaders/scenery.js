// A map's objects.

import { LIGHT } from "./light.js";
import { MATERIALS, SURFACES } from "./materials.js";

export const SCENERY_VERTEX = /* glsl */ `
layout(location = 0) in vec3 vertex;
layout(location = 1) in vec3 vertexNormal;
layout(location = 2) in vec4 axisX; // each axis is as long as the object, and carries one coordinate of its position
layout(location = 3) in vec4 axisY;
layout(location = 4) in vec4 axisZ;
layout(location = 5) in vec4 finish; // colour, material
uniform mat4 projection;
uniform vec3 origin;
out vec3 position;
out vec3 onFace; // metres across and up the face from its corner, and above the object's base
flat out vec3 faceNormal;
flat out vec3 face; // width, height, and a number that differs between objects
flat out vec4 paint;

void main() {
  mat3 axes = mat3(axisX.xyz, axisY.xyz, axisZ.xyz);
  vec3 centre = vec3(axisX.w, axisY.w, axisZ.w);
  vec3 size = vec3(length(axes[0]), length(axes[1]), length(axes[2]));
  vec3 n = normalize(vertexNormal / size);
  vec3 across = abs(n.z) > 0.9999 ? vec3(1.0, 0.0, 0.0) : normalize(vec3(-n.y, n.x, 0.0));
  vec3 up = cross(n, across);
  vec3 local = vertex * size;

  face = vec3(dot(abs(across), size), dot(abs(up), size), floor(mod(dot(centre, vec3(3.1, 7.7, 1.3)), 128.0)));
  onFace = vec3(vec2(dot(local, across), dot(local, up)) + face.xy / 2.0, local.z + size.z / 2.0);
  faceNormal = axes * (n / size);
  paint = finish;
  position = axes * vertex + (centre - origin);
  gl_Position = projection * vec4(position, 1.0);
}
`;

export const SCENERY_FRAGMENT = /* glsl */ `${LIGHT}
in vec3 position;
in vec3 onFace;
flat in vec3 faceNormal;
flat in vec3 face;
flat in vec4 paint;
uniform float wetness, rainfall;
${SURFACES}

void main() {
  blur = max(fwidth(onFace.xy), 0.0005);
  Surface surface = surfaceOf(int(paint.a), paint.rgb);
  if (wetness > 0.0) {
    float open = rainShare(position, faceNormal);
    bool porous = paint.a == ${MATERIALS.indexOf("grass")}.0 || paint.a == ${MATERIALS.indexOf("leaves")}.0;
    soak(surface, wetness * open, rainfall * open, porous);
  }

  float sun = dot(faceNormal, toSun) > 0.0 ? sunShare(position, faceNormal) : 0.0;
  float sky = skyShare(position, faceNormal);
  // Walls darken towards their foot, where they see less of the sky.
  sky *= 1.0 - 0.26 * (1.0 - abs(faceNormal.z)) * (1.0 - smoothstep(0.0, min(face.y, 1.8), onFace.z));
  vec3 lamps = lamplight(position, faceNormal);
  vec3 light = surface.color * (daylight(surface.normal, sun, sky) + lamps) + surface.glow;

  if (surface.gloss > 0.0) {
    vec3 ray = normalize(position - eye);
    vec3 mirrored = reflect(ray, surface.normal);
    float grazing = 1.0 - abs(dot(ray, surface.normal));
    light = mix(light, skyColor(mirrored) + 0.5 * lamps, surface.gloss * (0.16 + 0.55 * grazing * grazing * grazing));
    light += sunLight * sun * surface.gloss * pow(max(dot(mirrored, toSun), 0.0), 220.0);
  }
  pixel = develop(throughFog(light, position));
}
`;
