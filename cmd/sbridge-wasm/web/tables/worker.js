// Does the tasks of the tables page, away from the thread that draws it.

import { open } from "../sbridge.js";
import { runJob } from "./jobs.js";
import { openModel } from "./models.js";
import { survey } from "./survey.js";
import { messageOf } from "./wording.js";

/** @import { Progress } from "../sbridge.js" */
/** @import { Reply, Tasks } from "./messages.js" */

const PROGRESS_INTERVAL_MS = 200;

const opening = open();
let lastProgress = 0;

/** @param {Reply} message */
const reply = (message) => postMessage(message);

/** @param {Progress} progress */
function onProgress(progress) {
  if (performance.now() - lastProgress < PROGRESS_INTERVAL_MS) return;
  lastProgress = performance.now();
  reply({ progress });
}

onmessage = async (/** @type {MessageEvent<{ task: keyof Tasks, input: any }>} */ { data }) => {
  try {
    const sbridge = await opening;
    /** @type {Tasks} */
    const tasks = {
      survey: (source) => survey(sbridge, source),
      openModel: (file) => openModel(sbridge, file),
      run: (job) => runJob(sbridge, job, onProgress),
    };
    reply({ result: tasks[data.task](data.input) });
  } catch (error) {
    reply({ error: messageOf(error) });
  }
};
