/**
 * The test kit. {@link io.delaywheel.test.AutoConfigureTestWheel} runs the wheel on a stepped clock with no broker, and
 * {@link io.delaywheel.test.AutoConfigureLocalBroker} runs it in real time against a real one.
 */
@NullMarked
package io.delaywheel.test;

import org.jspecify.annotations.NullMarked;
