import { onState, send } from "/assets/bridge/bridge.js";

const button = document.querySelector("button");
onState((state) => {
  button.textContent = `${state.total} in tips`;
});
button.onclick = () => send("hide");
