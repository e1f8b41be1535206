// The package as Node sees it: a client on sockets, which finds its settings in the environment.

import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { Client as PortableClient } from "../client.js";
import { invalid } from "../errors.js";
import { DEFAULT_URL, serverUrls } from "../transport.js";
import { SocketHttp } from "./sockets.js";

export * from "../index.js";

/** @import { Settings } from "../transport.js" */

const LOOPBACK = ["127.0.0.1", "localhost", "[::1]"];

export class Client extends PortableClient {
  /**
   * What is left out comes from LOAM_SERVER, LOAM_TOKEN, LOAM_TOKEN_FILE and LOAM_CA_FILE. Else it
   * takes the local server on its default port, with the token in the store's directory.
   * @param {Settings & {caFile?: string}} [settings]
   */
  constructor(settings = {}) {
    if (typeof settings !== "object") throw invalid("the settings are an object, such as { url }");
    const { caFile = variable("LOAM_CA_FILE"), ...portable } = settings;
    const url = settings.url ?? variable("LOAM_SERVER") ?? DEFAULT_URL;
    const token = settings.token ?? findToken(url);
    super({ ...portable, url, token }, new SocketHttp(caFile && read(caFile)));
  }
}

/** @param {string | readonly string[]} urls */
function findToken(urls) {
  if (process.env.LOAM_TOKEN) return process.env.LOAM_TOKEN;
  const file = variable("LOAM_TOKEN_FILE");
  if (file) return read(file).trim();
  // The local store's token stays on this machine.
  if (!serverUrls(urls).every((url) => LOOPBACK.includes(new URL(url).hostname))) return undefined;
  const given = process.env.XDG_DATA_HOME ?? "";
  const data = () => (isAbsolute(given) ? given : join(homedir(), ".local/share"));
  const own = join(variable("LOAM_STORE") ?? join(data(), "loam"), "token");
  return existsSync(own) ? read(own).trim() : undefined;
}

/** @param {string} name */
function variable(name) {
  if (process.env[name] === "") throw invalid(`${name} is empty; set it, or unset it`);
  return process.env[name];
}

/** @param {string} file */
function read(file) {
  try {
    return readFileSync(file, "utf8");
  } catch (failure) {
    throw invalid(`cannot read ${file}: ${/** @type {Error} */ (failure).message}`);
  }
}
