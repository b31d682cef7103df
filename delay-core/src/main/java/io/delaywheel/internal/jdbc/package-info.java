/** Connections, transactions, the database's clock, and what differs between databases in syntax. */
@NullMarked
package io.delaywheel.internal.jdbc;

import org.jspecify.annotations.NullMarked;
