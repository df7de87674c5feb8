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

# All optional.
seawall:
  caches:
    products:
      ttl: 1h
      refresh-ahead: true
      max-local-bytes: 128KB # Too little for all products, so that Redis answers some reads.
    pages:
      ttl: 1m
    stock:
      consistency: strong
