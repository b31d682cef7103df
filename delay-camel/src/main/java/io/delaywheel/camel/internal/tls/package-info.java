/** The plug-ins that give Pulsar's client an {@code SSLContext} and a certificate login. */
@NullMarked
package io.delaywheel.camel.internal.tls;

import org.jspecify.annotations.NullMarked;
