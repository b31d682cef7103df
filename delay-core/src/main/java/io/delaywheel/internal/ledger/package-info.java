/** Heads, claim, settle and end: whole transactions that take and give values. */
@NullMarked
package io.delaywheel.internal.ledger;

import org.jspecify.annotations.NullMarked;
