/** Two tenants, each with a database and a wheel of its own. */
@NullMarked
package io.delaywheel.samples.tenants;

import org.jspecify.annotations.NullMarked;
