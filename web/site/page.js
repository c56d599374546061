// Runs on the site's login, register and setup pages.

import { enhanceForms } from "./forms.js";

enhanceForms();
