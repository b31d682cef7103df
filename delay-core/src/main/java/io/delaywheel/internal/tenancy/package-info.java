/** The wheels of an engine: opening them, and finding the one that a call is for. */
@NullMarked
package io.delaywheel.internal.tenancy;

import org.jspecify.annotations.NullMarked;
