members and counts:
  given: "name,labels\nAnn,\"adult, loyal\"\nBob,minor\nCy,adult\nDi,\n"
  step:
    segments:
      Regulars: [adult, loyal]
      To win: {any: [adult, minor], none: loyal}
      Seniors: senior
  gives:
    it: "segment,name,labels\nRegulars,Ann,\"adult, loyal\"\nTo win,Bob,minor\nTo win,Cy,adult\n"
    it.counts: "segment,members,people\nRegulars,1,4\nTo win,2,4\nSeniors,0,4\n"
a label counts only as a whole:
  given: "name,labels\nAnn,young adult\nBob,adults\nCy,\n"
  step: {segments: {Adults: adult, Others: {none: adult}}}
  gives: {it.counts: "segment,members,people\nAdults,0,3\nOthers,3,3\n"}
a person has the labels of all their rows:
  given: "id,labels\n2,adult\n1,adult\n2,loyal\n,adult\n,loyal\n"
  step: {person: id, segments: {Regulars: [adult, loyal], New: {all: adult, none: loyal}}}
  gives:
    it: "segment,id,labels\nRegulars,2,adult\nNew,1,adult\nNew,,adult\n"
    it.counts: "segment,members,people\nRegulars,1,4\nNew,2,4\n"
no rows:
  given: "id,labels\n"
  step: {segments: {Adults: adult}}
  gives: {it.counts: "segment,members,people\nAdults,0,0\n"}
a segment without labels:
  given: "id,labels\n"
  step: {segments: {Adults: {}}}
  error: needs a label
letter case has no effect, and a label that nobody has is named:
  given: "name,labels\nAnn,adult\nBob,minor\n"
  step: {segments: {Others: {none: [Adult, senior]}}}
  gives: "segment,name,labels\nOthers,Bob,minor\n"
  notes: ["Nobody has the label 'senior'."]
