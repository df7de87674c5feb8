spring:
  application.name: shop # Also Seawall's namespace.
  main.banner-mode: off
  jpa:
    open-in-view: false
    hibernate.ddl-auto: validate
  sql.init.mode: always
  mvc.problemdetails.enabled: true

server.address: 127.0.0.1

management:
  endpoints.web.exposure.include: health, caches, metrics, seawall
  endpoint.health.show-details: always

seawall:
  defaults:
    track-sql: true # The application's SQL writes evict. The other settings are optional.
  caches:
    ids:
      track-sql: false
      ttl: 1d
    quotes:
      track-sql: false
    products:
      ttl: 1h
      refresh-ahead: true
      max-local-bytes: 128KB # Too little for all products, so that Redis answers some reads.
    pages:
      ttl: 1m
    stock:
      consistency: strong
