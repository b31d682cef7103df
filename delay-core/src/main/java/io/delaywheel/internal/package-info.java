/** Helpers that Delaywheel's modules share. They are no part of the API. */
@NullMarked
package io.delaywheel.internal;

import org.jspecify.annotations.NullMarked;
