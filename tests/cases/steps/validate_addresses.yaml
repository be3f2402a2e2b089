against a reference:
  given:
    in: |
      address
      "12 north main street, springfield, illinois 62701"
      40 Mapel Ave Springfield IL
      "7 Oak St Apt 9, Springfield, IL 62704"
      "40 Maple Court, Springfield, IL 62704"
      "42 Maple Ave, Springfield, IL 62704"
    known: &open_addresses |
      LON,LAT,NUMBER,STREET,UNIT,CITY,REGION,POSTCODE
      -89.65,39.80,12,N Main St,,Springfield,IL,62701
      -89.67,39.78,40,Maple Avenue,,Springfield,IL,62704
      -89.68,39.77,7,Oak St,1,Springfield,IL,62704
  step: {columns: address, country: US, reference: known, enrich: LAT, layout: {standard: full}}
  gives: |
    address,standard,address_result,address_suggestion,address_LAT
    "12 north main street, springfield, illinois 62701","12 N MAIN ST, SPRINGFIELD, IL 62701",Verified correct,,39.80
    40 Mapel Ave Springfield IL,"40 MAPLE AVE, SPRINGFIELD, IL 62704",Good match,,39.78
    "7 Oak St Apt 9, Springfield, IL 62704","7 OAK ST APT 9, SPRINGFIELD, IL 62704",Good premise partial,,
    "40 Maple Court, Springfield, IL 62704","40 MAPLE CT, SPRINGFIELD, IL 62704",Tentative match,"40 MAPLE AVE, SPRINGFIELD, IL 62704",
    "42 Maple Ave, Springfield, IL 62704","42 MAPLE AVE, SPRINGFIELD, IL 62704",Unmatched,,
without a reference:
  given: "id,address\n1,\"Flat 2, 10 high rd, Boxford, Sudbury, Suffolk co105nz, UK\"\n2,\n3, \n"
  step: {columns: address, country: United Kingdom}
  gives: |
    id,address,address_line,address_locality,address_city,address_state,address_postcode,address_result
    1,"Flat 2, 10 high rd, Boxford, Sudbury, Suffolk co105nz, UK","FLAT 2, 10 HIGH ROAD",BOXFORD,SUDBURY,SUFFOLK,CO10 5NZ,Not checked
    2,,,,,,,
    3, ,,,,,,
a list of columns and a layout:
  given: "a,b,town,st,zip\n18 McAdam Drive,Suite 4b,essex,Vermont,5452\n"
  step:
    columns: [a, b, town, st, zip]
    country: usa
    letter_case: title
    layout: {first: [name, number, street], second: unit, last: [city, state, postcode]}
    prefix: ""
  gives: |
    a,b,town,st,zip,first,second,last,result
    18 McAdam Drive,Suite 4b,essex,Vermont,5452,18 McAdam Dr,Ste 4B,"Essex, VT 05452",Not checked
a column for each part, against G-NAF Core:
  given:
    in: |
      flat,no,road,suburb,code
      2,18,Hinkler Rd,Glen Waverly,3150
      ,5,Smith St,Darwin City,800
      ,,,,
      2,18,Hinkler Rd,Glen Waverly,3150
    known: |
      ADDRESS_DETAIL_PID|ADDRESS_LABEL
      V1|UNIT 1 18 HINKLER RD, GLEN WAVERLEY VIC 3150
      V2|UNIT 2 18 HINKLER RD, GLEN WAVERLEY VIC 3150
      N1|5 SMITH ST, DARWIN CITY NT 0800
  step:
    columns: {unit: flat, number: "no", street: road, city: suburb, postcode: code}
    country: AU
    reference: known
    enrich: [address_detail_pid]
    layout: {label: full}
    prefix: ""
  gives: |
    flat,no,road,suburb,code,label,result,suggestion,ADDRESS_DETAIL_PID
    2,18,Hinkler Rd,Glen Waverly,3150,"UNIT 2, 18 HINKLER ROAD, GLEN WAVERLEY VIC 3150",Good match,,V2
    ,5,Smith St,Darwin City,800,"5 SMITH STREET, DARWIN CITY NT 0800",Good match,,N1
    ,,,,,,,,
    2,18,Hinkler Rd,Glen Waverly,3150,"UNIT 2, 18 HINKLER ROAD, GLEN WAVERLEY VIC 3150",Good match,,V2
an enriched column keeps its type:
  given: {in: "a\n40 Maple Ave 62704\n", known: *open_addresses}
  step: {columns: a, country: US, reference: known, enrich: lat}
  more: {next: {type: transform, input: it, add: {north: address_LAT + 1}, keep: north}}
  gives: {next: "north\n40.78\n"}
a table as its own reference:
  given: "a\n\"1 Elm St, Troy, NY 12180\"\n"
  step: {columns: a, country: US, reference: in, reference_columns: a, layout: {town: city}}
  gives: "a,town,address_result,address_suggestion\n\"1 Elm St, Troy, NY 12180\",TROY,Verified correct,\n"
no rows:
  given: {in: "id,a\n", known: *open_addresses}
  step: {columns: a, country: US, reference: known, enrich: LAT, layout: {town: city}}
  gives: "id,a,town,address_result,address_suggestion,address_LAT\n"
an empty reference:
  given: {in: "a\n1 Elm St 12180\n", known: "id,b\n"}
  step: {columns: a, country: US, reference: known, reference_columns: b, layout: {zip: postcode}}
  gives: "a,zip,address_result,address_suggestion\n1 Elm St 12180,12180,Unmatched,\n"
a reference with other headings:
  given: {in: "a\nx\n", known: "b\nx\n"}
  step: {columns: a, country: US, reference: known}
  error: reference_columns
another country:
  given: "a\nx\n"
  step: {columns: a, country: France}
  error: The countries are US, GB and AU
enriching without a reference:
  given: "a\nx\n"
  step: {columns: a, country: US, enrich: lat}
  error: need a `reference`
a name that is taken:
  given: "a,address_city\nx,y\n"
  step: {columns: a, country: US}
  error: ["already is a column 'address_city'", prefix]
an enriched number is read by its own file's spelling:
  given: {in: "a\n1 Elm St 12180\n", known: "b;lat\n1 Elm St 12180;43,650\n2 Elm St 12180;9,5\n"}
  step: {columns: a, country: US, reference: known, reference_columns: b, enrich: lat}
  more: {next: {type: transform, input: it, add: {north: address_lat + 1}, keep: [address_lat, north]}}
  gives: {next: "address_lat,north\n43.650,44.650\n"}
