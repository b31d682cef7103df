/** Adapters for Spring Integration, which the application brings: into the wheel, and out of a compacted topic. */
@NullMarked
package io.delaywheel.spring.integration;

import org.jspecify.annotations.NullMarked;
