/** Rows, their encoding, and the statements of each table. */
@NullMarked
package io.delaywheel.internal.tables;

import org.jspecify.annotations.NullMarked;
