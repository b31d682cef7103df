/** The re-push: hands due messages to Pulsar's own producers. */
@NullMarked
package io.delaywheel.pulsar.publish;

import org.jspecify.annotations.NullMarked;
