# A second domain, with three arguments, and a type that YAML would take for a boolean.
types:
  thing: [living, stuff, tool]
  living: [gardener, plant, pest]
  plant: [crop, weed]
  crop: [bean, leek]
  pest: [slug, crow]
  stuff: [water, salt, compost]
  tool: [can, net, no]
frames:
  pour: [gardener, water, plant]
  cover: [gardener, crop]
  dig: [gardener, plant]
  sow: [gardener, plant]
  rake: [gardener, plant]
  thirsts: [plant]
  feeds: [compost, plant]
  kills: [salt, living]
  eats: [pest, crop]
interesting: [pour, cover]
scripts: {bed: ["dig(G,P)", "rake(G,P)", "sow(G,P)"]}
patterns:
  watering: {event: "pour(G:gardener,S:stuff,T:living)", because: ["thirsts(T)"]}
world:
  - {event: "pour(G:gardener,S:water,T:plant)", because: ["thirsts(T)"]}
  - {event: "pour(G:gardener,S:compost,T:crop)", because: ["feeds(S,T)"]}
  - {event: "pour(G:gardener,S:salt,T:slug)", because: ["kills(S,T)"]}
  - {event: "cover(G:gardener,T:crop)", because: ["eats(P,T)"]}
stories:
  slug: [{event: "pour(ann:gardener,s:salt,x:slug)", because: ["kills(s,x)"]}]
  bed:
    - {event: "dig(ann:gardener,b:bean)"}
    - {event: "sow(ann,b)"}
    - {event: "pour(ann,c:compost,b)", because: ["feeds(c,b)"]}
    - {event: "cover(ann,b)", because: ["eats(k:crow,b)"]}
  again:
    - {event: "pour(bo:gardener,c:compost,l:leek)", because: ["feeds(c,l)"]}
    - {event: "pour(bo,w:water,l)", because: ["thirsts(l)"]}
    - {event: "cover(bo,l)"}
