// Players. The vertex shader bends the joints, so a whole figure is one instance.

import { BONE, JOINT, PAINT } from "../figure.js";
import { LIGHT } from "./light.js";

export const FIGURE_VERTEX = /* glsl */ `
layout(location = 0) in vec3 vertex;
layout(location = 1) in vec3 vertexNormal;
layout(location = 2) in vec3 part;    // bone, side, paint
layout(location = 3) in vec4 axisX;   // each axis carries one coordinate of the position
layout(location = 4) in vec4 axisY;
layout(location = 5) in vec4 axisZ;
layout(location = 6) in vec4 upper;   // hips, shoulders
layout(location = 7) in vec4 lower;   // knees, elbows
layout(location = 8) in vec4 posture; // lean, nod, spread of the arms, twist
layout(location = 9) in vec4 turns;   // sweep of each arm, stance, gaze
layout(location = 10) in vec3 shirt;
layout(location = 11) in vec3 skin;
layout(location = 12) in vec3 hair;
uniform mat4 projection;
out vec3 position, normal, color;

mat2 turn(float angle) {
  return mat2(cos(angle), sin(angle), -sin(angle), cos(angle));
}

void swing(float angle, float height) {
  mat2 m = turn(angle);
  position.yz = m * (position.yz - vec2(0.0, height)) + vec2(0.0, height);
  normal.yz = m * normal.yz;
}

void spin(float angle, float across) {
  mat2 m = turn(angle);
  position.xy = m * (position.xy - vec2(across, 0.0)) + vec2(across, 0.0);
  normal.xy = m * normal.xy;
}

vec3 paint(int which) {
  if (which == ${PAINT.shirt}) return shirt;
  if (which == ${PAINT.skin}) return skin;
  if (which == ${PAINT.hair}) return hair;
  if (which == ${PAINT.trousers}) return vec3(0.03, 0.05, 0.11) + 0.05 * shirt;
  if (which == ${PAINT.pack}) return vec3(0.08, 0.05, 0.03) + 0.2 * shirt;
  return vec3(which == ${PAINT.white} ? 0.85 : 0.012);
}

// Every vertex takes the same steps, by an angle of 0 where one is not for its bone: a software renderer runs all branches.
void main() {
  int bone = int(part.x);
  bool leg = bone == ${BONE.thigh} || bone == ${BONE.shin};
  bool arm = bone == ${BONE.arm} || bone == ${BONE.forearm};
  bool head = bone == ${BONE.head};
  vec2 high = part.y < 0.0 ? upper.xz : upper.yw;
  vec2 low = part.y < 0.0 ? lower.xz : lower.yw;
  vec2 shoulder = vec2(part.y * ${JOINT.shoulderWidth}, ${JOINT.shoulder});
  position = vertex;
  normal = vertexNormal;

  swing(bone == ${BONE.shin} ? low.x : bone == ${BONE.forearm} ? low.y : 0.0, leg ? ${JOINT.knee} : ${JOINT.elbow});
  mat2 outwards = turn(arm ? part.y * posture.z : 0.0);
  position.xz = outwards * (position.xz - shoulder) + shoulder;
  normal.xz = outwards * normal.xz;
  swing(leg ? high.x : arm ? high.y : head ? posture.y : 0.0, leg ? ${JOINT.hip} : arm ? shoulder.y : ${JOINT.neck});
  spin(arm ? (part.y < 0.0 ? turns.x : turns.y) : 0.0, shoulder.x);
  spin(leg ? turns.z : head ? turns.w : posture.w, 0.0);
  swing(leg ? 0.0 : -posture.x, ${JOINT.hip});

  mat3 axes = mat3(axisX.xyz, axisY.xyz, axisZ.xyz);
  position = axes * position + vec3(axisX.w, axisY.w, axisZ.w);
  normal = normalize(axes * normal);
  color = paint(int(part.z));
  gl_Position = projection * vec4(position, 1.0);
}
`;

export const FIGURE_FRAGMENT = /* glsl */ `${LIGHT}
in vec3 position, normal, color;

void main() {
  vec3 n = normalize(normal);
  float rim = 1.0 - clamp(dot(n, normalize(eye - position)), 0.0, 1.0);
  float sun = unshadowed(sceneryShadows, toSceneryShadows, position + n * sceneryTexel);
  // The light along the outline sets a player off from what is behind them.
  vec3 light = color * (daylight(n, sun, 1.15) + lamplight(position, n)) + skyLight * rim * rim * rim * 0.22;
  pixel = develop(throughFog(light, position));
}
`;
