// The quick tests, in one process so that the module is compiled once.
import "./editor.js";
import "./golden.js";
import "./history.js";
import "./interface.js";
import "./manual.js";
import "./module.js";
import "./native.js";
import "./snapshots.js";
import "./stack.js";
import "./world.js";
