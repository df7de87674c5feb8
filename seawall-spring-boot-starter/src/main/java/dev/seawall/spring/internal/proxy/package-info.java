/** Makes proxies that keep the class of their target, and reads what Spring has no getter for. */
@NullMarked
package dev.seawall.spring.internal.proxy;

import org.jspecify.annotations.NullMarked;
