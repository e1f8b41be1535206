// Publishing, listening and webhooks.

import { recover } from "./errors.js";
import { History } from "./history.js";
import { belowRoot, target } from "./keys.js";
import { checkDefined } from "./operations.js";
import { Watch } from "./watch.js";

/** @import { Key, Parameters } from "./keys.js" */
/** @import { WatchOptions } from "./watch.js" */

/**
 * @param {Key} topic
 * @param {Parameters} [parameters]
 */
const at = (topic, parameters) => target("/v1/topics", belowRoot(topic), parameters);

/** A topic is named like a key, and is apart from whatever is stored there. */
export class Topics extends History {
  /**
   * Sends a message to the listeners and subscribers, and returns its revision.
   * @param {Key} topic
   * @param {unknown} value
   * @returns {Promise<number>}
   */
  async publish(topic, value) {
    return (await this.transport.call("POST", at(topic), "write", checkDefined(value))).revision;
  }

  /**
   * Follows the messages from now on, or after a revision. Each is a change's value.
   * @param {Key} topic
   * @param {Omit<WatchOptions, "snapshot">} [options]
   */
  async listen(topic, options) {
    return Watch.open(this.transport, (start) => at(topic, start), options);
  }

  /**
   * Has each message delivered to a URL, and returns whether the subscription is new.
   * @param {Key} topic
   * @param {string} url
   */
  async subscribe(topic, url) {
    const where = at(topic, { subscriber: url });
    const reply = await this.transport.send({ method: "PUT", target: where, effect: "write" });
    return reply.status === 201;
  }

  /**
   * Ends a subscription, and returns whether there was one.
   * @param {Key} topic
   * @param {string} url
   */
  async unsubscribe(topic, url) {
    const removal = this.transport.call("DELETE", at(topic, { subscriber: url }), "write");
    return removal.then(() => true, recover("missing", false));
  }

  /**
   * Returns the subscribed URLs, newest first.
   * @param {Key} topic
   * @returns {Promise<string[]>}
   */
  async subscribers(topic) {
    return this.transport.call("GET", at(topic, { subscribers: true }), "read");
  }

  /**
   * Returns each subscription's backlog and last failure, for one topic or for all.
   * @param {Key} [topic]
   * @returns {Promise<Record<string, any>[]>}
   */
  async deliveries(topic) {
    const where = topic === undefined ? "/v1/topics" : at(topic, { deliveries: true });
    return this.transport.call("GET", where, "read");
  }
}
