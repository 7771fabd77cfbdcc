# The observations and regions of a chest radiograph. docs/reports.md describes each key.
version: 1
extends: english
default_site: chest wall

sides:
  plural: [lungs, lobes, bases, apices, hila, hemidiaphragms, diaphragms, angles, sulci, clavicles]

zones:
  apical: [apex, apices, apical]
  upper: [upper]
  mid: [mid, middle]
  lower: [lower, base, bases, basal, basilar]

sites:
  lung:
    terms: [lung, lungs, pulmonary, (lung|) (zone|zones|field|fields), lung parenchyma, alveolar]
    regions:
      left lung: [left]
      right lung: [right]
      left apical lung: [left, apical]
      right apical lung: [right, apical]
      left upper lung: [left, upper]
      right upper lung: [right, upper]
      left mid lung: [left, mid]
      right mid lung: [right, mid]
      left lower lung: [left, lower]
      right lower lung: [right, lower]
      lung apices: [apical]
      lung bases: [lower]
  lobe:
    terms: [lobe, lobes, lobar]
    within: lung
    regions:
      left upper lobe: [left, upper]
      right upper lobe: [right, upper]
      left lingula: [left, mid]
      right middle lobe: [right, mid]
      left lower lobe: [left, lower]
      right lower lobe: [right, lower]
  hilum:
    terms: [hilum, hila, hilus, hilar, perihilar, parahilar, infrahilar, suprahilar]
    within: lung
    sided: true
  pleura:
    terms: [pleura, pleural, pleurae, fissure, fissures, fissural, subpulmonic]
    within: lung
    sided: true
  hemidiaphragm:
    terms: [hemidiaphragm, hemidiaphragms, hemi diaphragm, diaphragm, diaphragms, diaphragmatic]
    sided: true
  costophrenic angle:
    terms: [costophrenic, costodiaphragmatic, cp angle, sulcus, sulci]
    within: lung
    sided: true
  heart:
    terms: [heart, cardiac, pericardial, pericardium, cardiopericardial, coronary, mitral, (cardiothoracic|ct) ratio]
    normal_denies: [cardiomegaly]
  heart border:
    terms: [(heart|cardiac) (border|borders|margin|apex)]
  right atrium:
    terms: [right (atrium|atrial)]
  right ventricle:
    terms: [right (ventricle|ventricular)]
  left chambers:
    terms: [left (atrium|atrial|ventricle|ventricular)]
    regions: {heart: []}
  retrocardiac space:
    terms: [retrocardiac, retro cardiac, behind the heart]
    within: lung
  cardiophrenic angle:
    terms: [cardiophrenic]
    within: lung
  mediastinum:
    terms: [mediastinum, mediastinal, paratracheal, subcarinal, paramediastinal, (ap|aortopulmonary) window, esophagus, esophageal, oesophagus]
  trachea:
    terms: [trachea, tracheal, carina]
  aorta:
    terms: [(thoracic|) (aorta|aortic)]
  vena cava:
    terms: [vena cava, svc]
  cavoatrial junction:
    terms: [cavoatrial, cavo atrial, caval atrial, atriocaval]
  pulmonary vessels:
    terms: [(pulmonary|) (vasculature|vascularity), pulmonary (vascular|vessels|venous|veins|artery|arteries|arterial), bronchovascular]
    within: lung
  interstitium:
    terms: [interstitium, interstitial]
    within: lung
  parenchyma:
    terms: [parenchyma, parenchymal]
    within: lung
  spine:
    terms: [spine, spinal, vertebra, vertebrae, vertebral, thoracolumbar, lumbar, cervical, midthoracic, endplate, endplates, disc, (t|l) spine, (t1|t2|t3|t4|t5|t6|t7|t8|t9|t10|t11|t12|l1|l2)]
  ribs:
    terms: [rib, ribs, costal]
    sided: true
  clavicle:
    terms: [clavicle, clavicles, clavicular]
    sided: true
  chest wall:
    terms: [chest wall, soft (tissue|tissues), subcutaneous, axilla, axillary, breast, sternum, sternal, shoulder, shoulders, scapula, scapular, humerus, humeral, acromioclavicular, glenohumeral]
    sided: true
  stomach:
    terms: [stomach, gastric, gastroesophageal]
  hardware:
    terms: [wire, wires, screw, screws, rod, rods]
    within: chest wall
    regions: {other: []}
  other:
    terms: [neck, thyroid, abdomen, abdominal, (upper|lower) quadrant, liver, bowel, colon, bone, bones, bony, osseous, skeletal, joint, knee, suprapatellar, hip, femur, femoral, ankle, wrist, elbow]

shorthand:
  rul: right upper lobe
  rml: right middle lobe
  rll: right lower lobe
  lul: left upper lobe
  lll: left lower lobe
  (lingula|lingular): left middle lobe
  (ruz|right upper zone): right upper lung
  rmz: right mid lung
  rlz: right lower lung
  luz: left upper lung
  lmz: left mid lung
  llz: left lower lung
  (midlung|midzone): mid lung
  midlungs: mid lungs
  midleft: mid left
  midright: mid right
  cp angles: costophrenic angles
  (bibasilar|bibasal|bi basilar): both basal
  biapical: both apical
  bihilar: both hilum
  pleuroparenchymal: pleural parenchymal
  (cardiomediastinal|cardio mediastinal|cardiomediastinum): heart mediastinum
  (hydropneumothorax|hemopneumothorax|haemopneumothorax): pneumothorax effusion
  (is|remains|appears|mildly|slightly|moderately) large: is enlarged
  (large|increased|increase in) (the|) (heart size|cardiac size): enlarged heart
  large (heart|cardiac silhouette): enlarged heart
  (heart|cardiac) size (is|has|) (mildly|slightly|moderately|markedly|) increased: heart is enlarged
  heart (size|) (mildly|moderately|markedly|) enlarged: heart is enlarged
  borderline (heart|cardiac): possibly enlarged heart
  (heart|heart size|cardiac size|cardiac silhouette) (is|remains|appears|) borderline: heart is possibly enlarged

observations:
  atelectasis:
    terms: [atelectasis, atelectases, atelectatic (change|), atx, atel, collapse, collapsed]
    site: lung
    at: {spine: deformity}
  cardiomegaly: {terms: [cardiomegaly, cmg], site: heart, diffuse: true}
  consolidation: {terms: [consolidation, consolidations, consolidative, consolidated, consolidating], site: lung}
  edema:
    terms: [edema, oedema]
    site: lung
    diffuse: true
    at: {chest wall: other, other: other}
  effusion:
    terms: [effusion, effusions, eff, pleural fluid, hydrothorax, hemothorax, haemothorax]
    site: pleura
    at: {heart: pericardial effusion, other: other}
  emphysema:
    terms: [emphysema, emphysematous (change|changes|)]
    site: lung
    diffuse: true
    at: {chest wall: subcutaneous emphysema, other: subcutaneous emphysema, mediastinum: pneumomediastinum}
  fracture: {terms: [fracture, fractures, fractured, fx, fxs], at: {hardware: surgical material}}
  hernia: {terms: [hernia, hernias], site: mediastinum, diffuse: true}
  infiltrate: {terms: [infiltrate, infiltrates, infiltration, infiltrative], site: lung}
  mass: {terms: [mass, masses, mass (lesion|lesions)], site: lung}
  nodule: {terms: [nodule, nodules, micronodules, spn], site: lung}
  opacity: {terms: [opacity, opacities, opacification, opacifications, opacified, ggo, haziness, shadowing], site: lung}
  pneumonia: {terms: [pneumonia, pneumonias, pna, bronchopneumonia, pneumonic], site: lung}
  pneumothorax: {terms: [pneumothorax, pneumothoraces, pneumothoraxes, ptx, pleural air], site: lung}

  # Lungs and airways
  airspace disease: {terms: [(airspace|air space|alveolar) (disease|process)], site: lung}
  aspiration: {terms: [aspiration], site: lung}
  bronchiectasis: {terms: [bronchiectasis, bronchiectatic], site: lung}
  bulla: {terms: [bulla, bullae, bullous, bleb, blebs], site: lung}
  cavity: {terms: [cavitation, cavitary, cavitating, abscess], site: lung}
  congestion:
    terms: [congestion, congested, engorged, engorgement, cephalization, redistribution, (fluid|volume) overload]
    site: lung
    diffuse: true
  copd: {terms: [copd, (chronic|) obstructive (pulmonary|lung|airways) disease], site: lung, diffuse: true}
  crowding: {terms: [crowding, crowded], site: lung}
  density: {terms: [density, densities], site: lung, at: {other: other}}
  fibrosis: {terms: [fibrosis, fibrotic (change|changes|), honeycombing, interstitial lung disease, ild], site: lung}
  granuloma: {terms: [granuloma, granulomas, granulomata, granulomatous], site: lung}
  hyperinflation:
    terms: [(hyper|over) (inflated|inflation|expanded|expansion), hyperinflated, hyperinflation, hyperexpanded, hyperexpansion, hyperaerated, overinflated, overinflation]
    site: lung
    diffuse: true
  infection: {terms: [infection, infections, infectious, pneumonitis, tuberculosis, tb], site: lung}
  low lung volumes:
    terms:
      - (low|lower|decreased|diminished|reduced|small) (lung|) (volume|volumes)
      - (lung|) volumes (are|remain|) (very|somewhat|slightly|mildly|relatively|) (low|lower|decreased|diminished|reduced)
      - (hypoinflated|hypoinflation|hypoventilation|hypoventilated|underinflated)
    site: lung
    diffuse: true
  lucency: {terms: [lucency, lucencies, hyperlucency, hyperlucent], site: lung}
  malignancy: {terms: [malignancy, neoplasm, tumor, tumour, carcinoma, cancer, metastasis, metastases, metastatic], site: lung}
  nodularity: {terms: [nodularity, nodular, reticulonodular, fibronodular], site: lung, descriptive: true}
  scarring: {terms: [scar, scars, scarring], site: lung}
  volume loss: {terms: [volume loss, loss of volume], site: lung}

  # Pleura, heart and mediastinum
  blunting: {terms: [blunting, blunted], site: costophrenic angle}
  thickening: {terms: [thickening, thickened, cuffing, capping], site: lung}
  heart failure: {terms: [(heart|cardiac|congestive) failure, chf, ccf], site: heart, diffuse: true}
  pericardial effusion: {terms: [pericardial fluid], site: heart, diffuse: true}
  lymphadenopathy: {terms: [lymphadenopathy, adenopathy]}
  calcification: {terms: [calcification, calcifications, calcified, calcific, atherosclerosis, atherosclerotic], descriptive: true}
  tortuosity: {terms: [tortuous, tortuosity, unfolded, unfolding, ectatic, ectasia], site: aorta}
  pneumomediastinum: {terms: [pneumomediastinum], site: mediastinum, diffuse: true}
  pneumoperitoneum: {terms: [pneumoperitoneum, free (intraperitoneal|subdiaphragmatic|) (air|gas)], site: other, diffuse: true}
  subcutaneous emphysema: {terms: [(subcutaneous|surgical) (emphysema|air|gas)], site: chest wall}

  # Bones
  deformity: {terms: [deformity, deformities, wedging]}
  degenerative change: {terms: [degenerative (change|changes|disease|), spondylosis, osteophyte, osteophytes, djd, arthritis, arthritic, osteoarthritis]}
  scoliosis: {terms: [scoliosis, dextroscoliosis, levoscoliosis, kyphoscoliosis, kyphosis, dextrocurvature, levocurvature], site: spine, diffuse: true}

  # Changes of size and position
  enlargement:
    terms: [enlarged, enlargement, dilated, dilation, dilatation, widened, widening]
    descriptive: true
    at: {heart: cardiomegaly}
  prominence: {terms: [prominent, prominence, fullness, coarsened, increased (interstitial|) markings], descriptive: true}
  elevation: {terms: [elevated, elevation, eventration], descriptive: true}
  flattening: {terms: [flattened, flattening], descriptive: true}
  shift: {terms: [shift, shifted, deviation, deviated], descriptive: true}

  # Devices
  catheter: {terms: [catheter, catheters, picc, cvc, cvl, port, portacath, mediport, swan ganz, (central|venous|jugular|ij|subclavian) line]}
  chest tube: {terms: [(chest|thoracostomy|pleural|pigtail) (tube|tubes|drain|drains|catheter)], site: pleura}
  endotracheal tube: {terms: [(endotracheal|et|tracheostomy) tube, ett, tracheostomy], site: trachea, diffuse: true}
  enteric tube: {terms: [(enteric|nasogastric|orogastric|ng|og|feeding|dobhoff|dobbhoff) tube, ngt, ogt]}
  pacemaker: {terms: [pacemaker, pacer, defibrillator, aicd, icd]}
  surgical material: {terms: [sternotomy, cabg, clip, clips, staples, suture, sutures, stent, prosthesis, hardware]}

  other:
    terms: [abnormality, abnormalities, abnormal, disease, process, lesion, lesions, osteopenia, demineralization, aneurysm, foreign body, dislocation, contusion]
    descriptive: true

cues:
  ignore:
    - mass (effect|like)
    - (non|un) (calcified|consolidating|consolidative)
    - body mass
    - soft tissue (attenuation|windows)
    - (upper|lower) (portion|part|aspect|margin|border|half)
    - (left|right) (lateral|) decubitus
    - rotated to the (left|right)
    - nipple shadowing
