/** Migrations, and which versions of the code may run on which tables. */
@NullMarked
package io.delaywheel.internal.schema;

import org.jspecify.annotations.NullMarked;
