// Runs on the site's login, register and setup pages.

import { enhanceForms } from "./forms.js";
import { adaptToBrowser, runCeremony } from "./login-passkeys.js";

enhanceForms({ prepare: runCeremony, onShown: adaptToBrowser });
adaptToBrowser();
