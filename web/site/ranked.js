// Runs on the pages of ranked play.

import { localTimes } from "./times.js";

localTimes(document);
