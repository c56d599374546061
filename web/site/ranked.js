// Runs on the pages of ranked play.

import { localTimes } from "./admin/draw.js";

localTimes(document);
